/* SPDX-License-Identifier: MIT */
/*
 * The slices of one row, written so that viewers nest them as they were begun and ended.
 *
 * speedscope adds `ts` and `dur` in floating point, and sorts the beginnings and ends. Where two
 * fall on one nanosecond, rounding decides their order, and after one end that comes too early its
 * slice is never closed. So such times are parted by a tiny fraction of a nanosecond, which a
 * viewer that counts nanoseconds rounds away.
 */
#pragma once

#include "cli/write/chrome-file.h"

/* All zeros is an empty one. */
struct chrome_lane {
	struct chrome_row row;
	GArray *open; /* the start of each slice that has not ended */
	/* Slices that ended at now_ns, before any began then: their ends depend on what follows. */
	GArray *ended;
	/*
	 * Slices that began with the one around them, and wait for it to end: of two that begin at
	 * once, Perfetto takes the first in the file for the outer one.
	 */
	GArray *waiting;
	int64_t now_ns;
	int rank; /* of the latest time within now_ns; -1 until a slice begins then */
	unsigned int beginnings; /* at that rank, with no end after them */
};

/* In order of time. */
void chrome_lane_begin(struct chrome_file *file, struct chrome_lane *lane, int64_t time_ns);
/* Of the innermost slice. LOOK's texts must last until the lane is closed. */
void chrome_lane_end(struct chrome_file *file, struct chrome_lane *lane, int64_t time_ns,
		     struct chrome_look look);
/* Writes what is left, and frees it. */
void chrome_lane_close(struct chrome_file *file, struct chrome_lane *lane);
