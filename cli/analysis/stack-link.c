/* SPDX-License-Identifier: MIT */
/* Counts the references to the links of stacks. */
#include "cli/analysis/stack-link.h"

struct stack_link *link_create(struct stack_link *caller, const struct function *function)
{
	struct stack_link link = { caller, function, caller ? caller->depth + 1 : 1, 1 };

	return g_memdup2(&link, sizeof(link));
}

struct stack_link *link_acquire(struct stack_link *link)
{
	if (link)
		link->references++;
	return link;
}

void link_release(struct stack_link *link)
{
	while (link && --link->references == 0) {
		struct stack_link *caller = link->caller;

		g_free(link);
		link = caller;
	}
}

const struct call_path *link_path(const struct stack_link *innermost, struct model *model)
{
	g_autofree const struct function **functions =
		g_new(const struct function *, innermost->depth);

	for (const struct stack_link *link = innermost; link; link = link->caller)
		functions[link->depth - 1] = link->function;
	return model_path(model, functions, innermost->depth);
}
