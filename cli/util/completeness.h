/* SPDX-License-Identifier: MIT */
/*
 * Whether a recording was finished properly. The answer is the name of an empty dotfile at the
 * recording's top, so that changing it needs no room on the disk and no write can tear it.
 */
#pragma once

#include <stdbool.h>

/* Of several recordings that are read together, the latest in this list speaks for all. */
enum completeness {
	COMPLETENESS_WHOLE,
	COMPLETENESS_UNKNOWN, /* as for a plain LTTng trace */
	COMPLETENESS_DAMAGED, /* a reader's finding, whatever the recorder said */
	COMPLETENESS_CUT_SHORT,
	COMPLETENESS_BEING_WRITTEN,
};

static inline bool is_incomplete(enum completeness completeness)
{
	return completeness > COMPLETENESS_UNKNOWN;
}

/* What follows the recording's name in a warning, as in "was cut short, ..."; NULL for none. */
const char *completeness_complaint(enum completeness completeness);

/*
 * For the writer of DIRECTORY, which holds the lock on its OUTPUT_MARKER from before the first
 * call until after the second. Both set errno if they fail.
 */
bool completeness_begin(const char *directory);
bool completeness_end(const char *directory, enum completeness completeness);
/* Marks as cut short what had seemed whole, when its writer finds out otherwise. */
void completeness_revoke(const char *directory);

/* False, with nothing changed, if DIRECTORY is not the top of one of Threadline's outputs. */
bool completeness_at(const char *directory, enum completeness *completeness);
/* That of the nearest output which is DIRECTORY or holds it. */
enum completeness completeness_around(const char *directory);
/* Whether a process holds the lock on the directory's OUTPUT_MARKER. */
bool has_writer(const char *directory);
