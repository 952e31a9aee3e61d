/* SPDX-License-Identifier: MIT */
/* Doctor's proof: known calls, recorded in each of the ways that a call can take, and read back. */
#pragma once

#include <glib.h>

void check_recording(GArray *findings);
