/* SPDX-License-Identifier: MIT */
/* What `record` and `snapshot` do and say once a recording is on disk. */
#pragma once

#include "cli/session/recorder.h"

/*
 * Saves the symbols with the recording, and prints its closing line. SETTINGS and RESULT are NULL
 * for a snapshot. CUT_SHORT says that an error ended the recording. Returns false if LTTng has
 * left calls out of it without counting them.
 */
bool close_recording(const char *directory, const struct settings *settings,
		     const struct record_result *result, bool cut_short);
/*
 * The same for the local part of a recording with --url. NAMES, from running_symbols(), may be
 * NULL.
 */
void close_streamed(const struct record_request *request, GHashTable *names, bool whole);
