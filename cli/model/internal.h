/* SPDX-License-Identifier: MIT */
/* What the files of the model share among themselves. */
#pragma once

#include "cli/model/model.h"

struct address_space {
	GArray *mappings;
	GHashTable *functions; /* address -> struct function */
	GPtrArray *stacks;     /* of its threads and coroutines */
	uint32_t coroutines;   /* how many have been numbered */
};

void functions_init(struct model *model);
void functions_deinit(struct model *model);
/* These take an address both as it is in the module's file and as the process saw it. */
bool functions_find_symbol(struct model *model, enum symbol_kind kind, const struct module *module,
			   uint64_t file_address, uint64_t process_address, struct symbol *symbol);
const struct function *functions_resolve(struct model *model, const struct module *module,
					 uint64_t file_address, uint64_t process_address);
const struct function *functions_intern_symbol(struct model *model, const struct module *module,
					       uint64_t start, const struct symbol *symbol);
struct address_space *address_space_create(void);
void address_space_destroy(struct address_space *space);

/* As model_enter(), for a call whose own calls so far took CHILD_NS. */
void calls_resume(struct model *model, struct thread *thread, const struct function *function,
		  int64_t time_ns, int64_t child_ns);
/* Leaves every frame that is still open on these stacks. */
void calls_close_all(struct model *model, const GPtrArray *stacks, int64_t time_ns);

/* Delivers the points that are held back for a thread, up to and including a time. */
void points_release(struct model *model, struct thread *thread, int64_t time_ns);
void points_discard(struct thread *thread);

static inline void model_note_time(struct model *model, int64_t time_ns)
{
	if (time_ns > model->end_ns)
		model->end_ns = time_ns;
}
