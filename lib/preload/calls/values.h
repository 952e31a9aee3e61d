/* SPDX-License-Identifier: MIT */
/*
 * The frames of calls whose values are recorded. Such a frame is always a patched call's. It keeps
 * the function's signature, with tags, in place of its call site.
 *
 * If the function is instrumented too, its own two hooks run within that frame, and are passed
 * over. The entry hook is known by its call site, which is the frame's stub. Any later one with
 * that call site is of a call that was inlined.
 */
#pragma once

#include "lib/preload/state/op.h"

#define FRAME_HAS_SIGNATURE ((uintptr_t) 1 << 63)
#define FRAME_HOOK_SEEN ((uintptr_t) 1 << 62)

/* NULL for any other frame. */
static inline const struct signature *frame_signature(const struct frame *frame)
{
	if (likely(!(frame->call_site & FRAME_HAS_SIGNATURE)))
		return NULL;
	return (const struct signature *) (frame->call_site & (FRAME_HOOK_SEEN - 1));
}

static inline bool frame_absorbs_entry(struct frame *frame, const struct op *op)
{
	if (likely(!frame_signature(frame)) || frame->call_site & FRAME_HOOK_SEEN ||
	    op->way_in != WAY_HOOK || frame->function != op->function ||
	    frame->hook_return != op->call_site)
		return false;
	frame->call_site |= FRAME_HOOK_SEEN;
	return true;
}
