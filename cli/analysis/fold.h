/* SPDX-License-Identifier: MIT */
/* The thread tree with like siblings folded into groups. */
#pragma once

#include "cli/model/order.h"

struct thread_group {
	GPtrArray *threads;          /* at least one */
	struct thread_group *parent; /* holds the threads that these hang under; or NULL */
	uint32_t depth;
	bool last; /* of its parent's children */
	bool has_children;
	GArray *rows; /* its own */
};

/* Siblings are alike if this gives equal strings for them. NULL is like nothing. */
typedef char *fold_key_func(const struct thread *thread, void *data);

/*
 * Of struct thread_group, in tree order. MIN_SIZE or more like siblings become one group, and
 * the threads that they created become siblings in turn.
 */
GPtrArray *fold_threads(const GArray *rows, guint min_size, fold_key_func *key_of, void *data);
