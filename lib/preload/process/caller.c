/* SPDX-License-Identifier: MIT */
/* The rare answers: for a new thread, a child forked behind our back, and a vfork child. */
#include "lib/preload/process/caller.h"

#include "lib/preload/process/child.h"
#include "lib/preload/process/vfork.h"
#include "lib/preload/threads/lifecycle.h"

static void adopt(void *unused)
{
	(void) unused;
	/* A signal handler may have done it since the caller looked. */
	if (shield_owner() == &gate_unseen)
		lifecycle_adopt();
}

struct thread *caller_resolve(void)
{
	if (own_gate == &gate_inert || !process_is_initialised())
		return NULL;
	if (unlikely(!process_mode_mask()))
		child_notice_raw_fork();
	if (own_gate == &gate_unseen)
		shielded_in_place(adopt, NULL);

	struct thread *thread = thread_of_gate(own_gate);

	return thread && thread->sharing ? vfork_resolve(thread) : thread;
}
