/* SPDX-License-Identifier: MIT */
/* A small trace that the recorder writes itself, beside LTTng's and on the same clock. */
#pragma once

#include "cli/write/ctf-writer.h"

struct ctf_writer *side_trace_create(const char *directory, GError **error);
