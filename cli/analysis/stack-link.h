/* SPDX-License-Identifier: MIT */
/* Stacks that share their outer links, or each return from a deep recursion would copy them all. */
#pragma once

#include "cli/model/model.h"

/* NULL is the empty stack. The references are not counted atomically. */
struct stack_link {
	struct stack_link *caller;
	const struct function *function;
	uint32_t depth, references;
};

/* Takes over a reference to CALLER. */
struct stack_link *link_create(struct stack_link *caller, const struct function *function);
struct stack_link *link_acquire(struct stack_link *link);
void link_release(struct stack_link *link);

/* Of a stack that is not empty; it lasts as long as the model. */
const struct call_path *link_path(const struct stack_link *innermost, struct model *model);
