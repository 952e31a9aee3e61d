/* SPDX-License-Identifier: MIT */
/* A small trace of the recorder's or the collector's, beside LTTng's and on the same clock. */
#pragma once

#include "cli/write/ctf-writer.h"

struct ctf_writer *side_trace_create(const char *directory, GError **error);
