/* SPDX-License-Identifier: MIT */
/* Memory without malloc, which may be the program's own, instrumented, and in mid-call. */
#pragma once

#include "lib/preload/base/sync.h"

/* The last lock in the order; fork takes it too. */
extern struct lock pool_lock;

/* Aligned to a cache line and not cleared; NULL if there is no memory. Call when shielded. */
void *pool_alloc(size_t size);
void pool_free(void *block, size_t size);

/* Cleared pages of their own, or NULL. These two are safe in a signal handler. */
void *pages_alloc(size_t size);
void pages_free(void *pages, size_t size);
