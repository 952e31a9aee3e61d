/* SPDX-License-Identifier: MIT */
/* What `record` and `snapshot` do and say once a recording is on disk. */
#pragma once

#include "cli/session/plan/settings.h"

#include <sys/types.h>

/*
 * Saves the symbols with the recording, and prints its closing line. SETTINGS may be NULL.
 * KILLED_PID is a process that a signal ended, or 0. CUT_SHORT says that an error ended the
 * recording.
 */
void close_recording(const char *directory, const struct settings *settings, pid_t killed_pid,
		     bool cut_short);
