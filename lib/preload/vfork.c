/* SPDX-License-Identifier: MIT */
/*
 * A vfork child runs on its parent's memory while the parent sleeps. Meanwhile every hook asks the
 * kernel who is running, and the child gets a record of its own, the guest, which starts with a
 * copy of the parent's frames. Its events go to the parent's buffers, under its own pid.
 */
#include "lib/preload/vfork.h"

#include "lib/preload/calls.h"
#include "lib/preload/clock.h"
#include "lib/preload/direct.h"
#include "lib/preload/dump.h"
#include "lib/preload/emit.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/packed.h"
#include "lib/preload/procfs.h"
#include "lib/preload/real.h"
#include "lib/preload/shield.h"
#include "lib/preload/spawn.h"
#include "lib/preload/stack.h"

#include <sched.h>

static void inherit_frames(struct thread *guest, const struct thread *carrier)
{
	uint32_t depth = thread_depth(carrier);

	while (guest->own_stack.capacity <= depth)
		if (!stack_grow(guest))
			return;
	memcpy(guest->own_stack.frames, carrier->stack->frames, (depth + 1) * sizeof(struct frame));
	guest->own_stack.depth = depth;
	guest->own_stack.extent = carrier->stack->extent;
	stack_attach(guest, &guest->own_stack);
}

static void announce_process(int32_t pid)
{
	struct process_facts facts = *process_facts();

	facts.ppid = facts.pid;
	facts.pid = pid;
	facts.flags |= PROCESS_FORKED;
	facts.birth = procfs_birth();
	facts.image_time = clock_ns();
	EMIT(process_start, &facts);
}

static void receive_guest(void *data)
{
	struct thread *carrier = data, *guest = thread_create();

	if (!guest)
		return;

	struct thread_facts *facts = thread_facts(guest);

	lifecycle_describe_creation(facts, carrier);
	facts->pid = facts->tid = current_tid();
	memcpy(facts->name, thread_facts(carrier)->name, sizeof(facts->name));
	STORE_RELEASE(guest->slot->kind, SPOOL_THREAD);
	inherit_frames(guest, carrier);
	dump_excuse(guest);
	announce_process(facts->pid);
	EMIT(thread_start, facts);
	dump_stack(guest);
	/* The guest's direct events carry the carrier's context, so they take over its row. */
	direct_hide(carrier);
	carrier->guest = guest;
}

void vfork_flush_guest(struct thread *guest)
{
	packed_flush(guest);
	direct_hide(guest);
}

static void dismiss_guest(void *data)
{
	struct thread *carrier = data;

	if (carrier->guest) {
		vfork_flush_guest(carrier->guest);
		thread_destroy(carrier->guest);
		carrier->guest = NULL;
		direct_show(carrier, RESTACK_SHOWN);
	}
	carrier->sharing = SHARING_NONE;
	gate_close(carrier);
}

struct thread *vfork_resolve(struct thread *carrier)
{
	bool is_carrier = current_tid() == thread_facts(carrier)->tid;

	if (carrier->sharing == SHARING_CLONE)
		return is_carrier ? carrier : NULL;
	if (is_carrier) {
		shielded(dismiss_guest, carrier);
		return carrier;
	}
	if (!carrier->guest)
		shielded(receive_guest, carrier);
	return carrier->guest;
}

static void share(enum sharing sharing, uintptr_t sp)
{
	struct thread *thread = lifecycle_current();

	if (!thread || thread != self || thread->sharing)
		return;
	/* An event also makes LTTng cache the thread's context before a guest could. */
	if (sharing == SHARING_VFORK)
		spawn_announce(thread, 0, clock_ns(), sp);
	thread->sharing = sharing;
	gate_close(thread);
}

/* The C halves of two trampolines. */
void *before_vfork(void *unused, void *also_unused, uintptr_t sp);
void *before_clone(void *start, void *stack, uintptr_t sp, int flags);

void *before_vfork(void *unused, void *also_unused, uintptr_t sp)
{
	(void) unused;
	(void) also_unused;
	share(SHARING_VFORK, sp);
	return real_address(REAL_vfork);
}

void *before_clone(void *start, void *stack, uintptr_t sp, int flags)
{
	(void) start;
	(void) stack;
	if ((flags & (CLONE_VM | CLONE_SETTLS)) == CLONE_VM)
		share(flags & CLONE_VFORK ? SHARING_VFORK : SHARING_CLONE, sp);
	return real_address(REAL_clone);
}
