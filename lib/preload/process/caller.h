/* SPDX-License-Identifier: MIT */
/* Whose record the running code belongs to. */
#pragma once

#include "lib/preload/state/process.h"
#include "lib/preload/threads/thread.h"

struct thread *caller_resolve(void);

/* The caller's record, made if need be. NULL inside the library, and where there can be none. */
static inline struct thread *caller_thread(void)
{
	struct thread *thread = thread_of_gate(own_gate);

	if (likely(thread && !thread->sharing && process_mode_mask()))
		return thread;
	return caller_resolve();
}

/* Whether the result of caller_thread() is a vfork child's, which runs on its parent's TLS. */
static inline bool caller_is_guest(const struct thread *caller)
{
	return &caller->gate != (shield_owner() ? shield_owner() : own_gate);
}

/* As caller_thread(), but NULL for a vfork child too, and before the library has started. */
static inline struct thread *caller_own_thread(void)
{
	struct thread *thread = process_has_started() ? caller_thread() : NULL;

	return thread && &thread->gate == own_gate ? thread : NULL;
}
