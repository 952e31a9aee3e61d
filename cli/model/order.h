/* SPDX-License-Identifier: MIT */
/* Threads in the order of their tree: each one is followed by those that it created. */
#pragma once

#include "cli/model/selection.h"

struct thread_row {
	struct thread *thread;
	/*
	 * The index of the row that it hangs under, or -1. That is its nearest listed ancestor. A
	 * thread whose creator is unknown is a root; the roots of one process stay together.
	 */
	int32_t parent;
	uint32_t depth;
	uint32_t descendants; /* so the row after its subtree is at index + descendants + 1 */
};

/* Of struct thread_row, for the threads that SELECTION shows, or with NULL for all. */
GArray *threads_in_tree_order(const struct model *model, const struct selection *selection);
/* The same, for the threads that a predicate lists. */
GArray *threads_in_tree_order_if(const struct model *model,
				 bool (*lists)(const struct thread *thread, const void *data),
				 const void *data);
