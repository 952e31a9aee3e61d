/* SPDX-License-Identifier: MIT */
/*
 * A vfork child runs on its parent's memory while the parent sleeps. Meanwhile every hook asks the
 * kernel who is running, and the child gets a record of its own, the guest, which starts with a
 * copy of the parent's frames. Its events go the parent's way, under its own pid.
 */
#include "lib/preload/process/vfork.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/lifecycle.h"

static void inherit_frames(struct thread *guest, const struct thread *carrier)
{
	uint32_t depth = shadow_depth(&carrier->shadow);

	while (guest->shadow.own.capacity <= depth)
		if (!shadow_grow(&guest->shadow))
			return;
	memcpy(guest->shadow.own.frames, carrier->shadow.stack->frames,
	       (depth + 1) * sizeof(struct frame));
	guest->shadow.own.depth = depth;
	guest->shadow.own.extent = carrier->shadow.stack->extent;
	shadow_attach(&guest->shadow, &guest->shadow.own);
}

static void announce_process(int32_t pid)
{
	struct process_facts facts = *process_facts();

	facts.ppid = facts.pid;
	facts.pid = pid;
	facts.flags |= PROCESS_FORKED;
	facts.birth = process_birth_of_child();
	facts.image_time = clock_ns();
	dump_process(&facts, EVENT_process_start);
}

static void receive_guest(void *data)
{
	struct thread *carrier = data, *guest = thread_create();

	if (!guest)
		return;

	struct thread_facts *facts = guest->facts;

	lifecycle_describe_creation(facts, carrier);
	facts->pid = facts->tid = current_tid();
	memcpy(facts->name, carrier->facts->name, sizeof(facts->name));
	packed_name_slot(&guest->packer);
	inherit_frames(guest, carrier);
	thread_skip_past_dumps(guest);
	announce_process(facts->pid);
	thread_announce(guest, EVENT_thread_start);
	thread_announce_stack(guest);
	/* The guest's direct events carry the carrier's context, so they take over its row. */
	direct_hide(&carrier->direct);
	carrier->guest = guest;
}

void vfork_flush_guest(struct thread *guest)
{
	packed_flush(&guest->packer);
	direct_hide(&guest->direct);
}

static void dismiss_guest(void *data)
{
	struct thread *carrier = data;

	if (carrier->guest) {
		vfork_flush_guest(carrier->guest);
		thread_destroy(carrier->guest);
		carrier->guest = NULL;
		direct_show(&carrier->direct, RESTACK_SHOWN);
	}
	carrier->sharing = SHARING_NONE;
	gate_close(&carrier->gate);
}

struct thread *vfork_resolve(struct thread *carrier)
{
	bool is_carrier = current_tid() == carrier->facts->tid;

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
