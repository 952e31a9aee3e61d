/* SPDX-License-Identifier: MIT */
/*
 * For a sink that can take runs on several cores at once. Each worker sums them up in a share of
 * its own, ahead of the model, which the workers only read and which stands still meanwhile. The
 * calls that are in no run reach the sink as usual, afterwards.
 */
#pragma once

#include "cli/model/sink.h"

struct share_ops {
	void *(*create)(struct sink *sink);
	/* Between the rounds of the workers. It may pass its sums on to the sink. */
	void (*rest)(void *share);
	/* Passes them on, and frees the share. */
	void (*finish)(void *share);

	/* The rest are for a worker. Before each batch; false leaves that to the sink. */
	bool (*take_thread)(void *share, const struct thread *thread);
	/* As for run_walk(), but of a frame that is open outside the runs. */
	void *(*begin)(void *share, const struct function *function);
	/* As a sink's, except that the frames which it leaves open stay begun. */
	void (*run)(void *share, struct call_run *run);
	/* Forgets the innermost frame that was begun. The sink will be told of its end. */
	void (*drop)(void *account);
};
