/* SPDX-License-Identifier: MIT */
/* The stacks that the filter shows to its sink. */
#pragma once

#include "cli/model/objects.h"

/*
 * A real stack as the sink sees it. It is brought up to date only when something is passed on, so
 * the events that are left out cost little.
 */
struct view {
	struct call_stack stack;
	uint32_t hidden; /* real frames below its first */
	uint32_t valid;  /* of hidden + stack.depth real frames, how many have not ended since */
};

/* A view's frame can outlive the real one. */
static inline void share_values(struct frame *frame, const struct frame *original)
{
	g_bytes_unref(frame->values);
	frame->values = original->values ? g_bytes_ref(original->values) : NULL;
}

static inline void view_destroy(void *data)
{
	struct view *view = data;

	for (uint32_t i = 0; view && i < view->stack.depth; i++)
		g_bytes_unref(view->stack.frames[i].values);
	if (view)
		g_free(view->stack.frames);
	g_free(view);
}
