/* SPDX-License-Identifier: MIT */
/*
 * A sink that keeps its events on disk, and later gives them to another sink in order of time over
 * all threads. By then every thread's name, process and creator are final, so a writer that needs
 * those first still reads its input once.
 */
#pragma once

#include "cli/model/model.h"
#include "cli/write/spill.h"

struct sorter {
	struct sink sink; /* `done` after a failure, which sorter_replay() reports */
	struct spill spill;
	GPtrArray *lanes, *stacks;
	GPtrArray *functions; /* by id; NULL for those that were never entered */
	bool has_coroutines;
};

/* For an owner that adds operations of its own. */
extern const struct sink_ops sorter_ops;

/* DIRECTORY is as for spill_open(). Call sorter_deinit() even after a failure. */
bool sorter_init(struct sorter *sorter, const char *directory, GError **error);
void sorter_deinit(struct sorter *sorter);

/* For points that are in order among themselves, but may lie before the thread's other events. */
void sorter_add_late_point(struct sorter *sorter, struct thread *thread, const struct point *point);

/*
 * After model_finish(), and as often as you like. SINK needs an operation for each kind of event
 * that was stored. A gap comes twice: at its beginning, with an unknown end, and at its end. In
 * thread_ended, thread->now_ns is the event's time. With STRICT, events are ordered as if each of a
 * thread's entries and exits took a nanosecond. A sorter that holds only points writes nothing in
 * the model, and so can be replayed beside another.
 */
bool sorter_replay(struct sorter *sorter, struct sink *sink, bool strict, GError **error);
