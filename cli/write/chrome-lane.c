/* SPDX-License-Identifier: MIT */
/* Gives the beginnings and ends that share a nanosecond distinct times, in their true order. */
#include "cli/write/chrome-lane.h"

#include "cli/util/nanoseconds.h"

#include <stdlib.h>

/* Both ends of a slice may move by this much, and its duration still rounds to the true one. */
#define MAX_SHIFT_FS 240000
/* After this the steps are so large that few fit into a nanosecond. */
#define LATE_NS (3 * 3600 * NS_PER_S)

struct held_slice {
	struct chrome_slice slice;
	bool begins_with_outer;
};

static struct chrome_time ranked(int64_t time_ns, int rank)
{
	/* A sum of doubles errs by less than one part in 10^15. */
	int64_t step_fs = 1 + time_ns / NS_PER_S;

	/* Whole microseconds, as an import's often are, add up exactly. */
	if (G_LIKELY(rank == 0) || step_fs > MAX_SHIFT_FS ||
	    (time_ns > LATE_NS && time_ns % 1000 == 0))
		return (struct chrome_time){ time_ns, 0 };
	return (struct chrome_time){ time_ns, CLAMP(rank * step_fs, -MAX_SHIFT_FS, MAX_SHIFT_FS) };
}

/* Of slices that begin in one nanosecond. */
static int compare_beginnings(const void *left, const void *right)
{
	const struct chrome_slice *a = left, *b = right;

	return a->start.fs != b->start.fs ? a->start.fs - b->start.fs : (int) (a->depth - b->depth);
}

static void put(struct chrome_file *file, struct chrome_lane *lane, const struct held_slice *held)
{
	struct chrome_slice *waiting = (struct chrome_slice *) lane->waiting->data;
	guint count = lane->waiting->len, first = count;

	if (held->begins_with_outer) {
		g_array_append_val(lane->waiting, held->slice);
		return;
	}
	chrome_slice(file, lane->row, &held->slice);
	while (first > 0 && waiting[first - 1].start.ns == held->slice.start.ns)
		first--;
	if (first == count)
		return;
	qsort(waiting + first, count - first, sizeof(*waiting), compare_beginnings);
	for (guint i = first; i < count; i++)
		chrome_slice(file, lane->row, &waiting[i]);
	g_array_set_size(lane->waiting, first);
}

/* The outermost of them gets LAST_RANK. */
static void put_ended(struct chrome_file *file, struct chrome_lane *lane, int last_rank)
{
	int count = lane->ended->len;

	for (int i = 0; i < count; i++) {
		struct held_slice *held = &g_array_index(lane->ended, struct held_slice, i);

		held->slice.end = ranked(lane->now_ns, last_rank - (count - 1 - i));
		put(file, lane, held);
	}
	if (count > 0)
		g_array_set_size(lane->ended, 0);
}

static void move_to(struct chrome_file *file, struct chrome_lane *lane, int64_t time_ns)
{
	if (G_UNLIKELY(!lane->open)) {
		lane->open = g_array_new(FALSE, FALSE, sizeof(struct chrome_time));
		lane->ended = g_array_new(FALSE, FALSE, sizeof(struct held_slice));
		lane->waiting = g_array_new(FALSE, FALSE, sizeof(struct chrome_slice));
	} else if (time_ns <= lane->now_ns) {
		return;
	}
	put_ended(file, lane, 0);
	lane->now_ns = time_ns;
	lane->rank = -1;
	lane->beginnings = 0;
}

void chrome_lane_begin(struct chrome_file *file, struct chrome_lane *lane, int64_t time_ns)
{
	move_to(file, lane, time_ns);
	put_ended(file, lane, -1);
	/* Beginnings in a row can share a time: the longer slice is then the outer one. */
	lane->rank += lane->beginnings++ == 0;

	struct chrome_time start = ranked(lane->now_ns, lane->rank);

	g_array_append_val(lane->open, start);
}

void chrome_lane_end(struct chrome_file *file, struct chrome_lane *lane, int64_t time_ns,
		     struct chrome_look look)
{
	guint depth = lane->open->len;
	const struct chrome_time *start = &g_array_index(lane->open, struct chrome_time, depth - 1);
	struct held_slice held = { { .look = look, .start = *start, .depth = depth },
				   depth > 1 && start[-1].ns == start->ns };

	g_array_set_size(lane->open, depth - 1);
	move_to(file, lane, time_ns);
	if (G_LIKELY(lane->rank < 0)) {
		g_array_append_val(lane->ended, held);
		return;
	}
	/* A slice of no length can stay so, if no other begins with it. */
	lane->rank += lane->beginnings != 1;
	lane->beginnings = 0;
	held.slice.end = ranked(lane->now_ns, lane->rank);
	put(file, lane, &held);
}

void chrome_lane_close(struct chrome_file *file, struct chrome_lane *lane)
{
	if (!lane->open)
		return;
	put_ended(file, lane, 0);
	g_clear_pointer(&lane->open, g_array_unref);
	g_clear_pointer(&lane->ended, g_array_unref);
	g_clear_pointer(&lane->waiting, g_array_unref);
}
