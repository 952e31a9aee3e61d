/* SPDX-License-Identifier: MIT */
/* How one of the page's tables refers to a thread, a function or a call path. */
#pragma once

#include "cli/model/objects.h"
#include "cli/view/pack.h"

struct refs {
	struct pack *pack;
	GPtrArray *paths; /* that some row refers to */
	GHashTable *path_ids, *definitions;
};

/* Each copy of a function is referred to as the one that DEFINITIONS has. */
void refs_init(struct refs *refs, struct pack *pack, GHashTable *definitions);
/* Writes the table of the paths' frames. */
void refs_finish(struct refs *refs);

/* Each writes one column. NULL is unknown. */
void refs_thread(struct refs *refs, const char *column, const struct thread *thread);
void refs_function(struct refs *refs, const char *column, const struct function *function);
void refs_path(struct refs *refs, const char *column, const struct call_path *path);
