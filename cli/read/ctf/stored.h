/* SPDX-License-Identifier: MIT */
/* The reader's side of WIRE_STORED: fetches the batches that the parsing process left in files. */
#pragma once

#include "cli/read/ctf/wire.h"

#include <glib.h>

struct stored_batch {
	const char *path;
	uint64_t device, inode, offset;
	uint32_t words;
};

struct store;

struct store *store_create(void);
void store_destroy(struct store *store);
typedef struct store Store;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_destroy)

/* Its words, good until the next call. NULL if its file has changed or gone. */
const uint64_t *store_fetch(struct store *store, const struct stored_batch *batch);
/* The same into an array of uint64_t. */
bool store_fetch_into(struct store *store, const struct stored_batch *batch, GArray *words);
