/* SPDX-License-Identifier: MIT */
/* The threadline:process_spawn event. */
#include "lib/preload/process/spawn.h"

#include "lib/preload/calls/calls.h"
#include "lib/preload/output/output.h"

struct announcement {
	struct thread *thread;
	int32_t child;
	uint64_t start_time;
};

static void announce(void *data)
{
	const struct announcement *spawn = data;
	uint64_t frames[FACTS_FRAMES_MAX];
	uint32_t count = thread_backtrace(spawn->thread, frames);

	EMIT(process_spawn, .pid = spawn->thread->facts->pid, .tid = spawn->thread->facts->tid,
	     .child_pid = spawn->child, .start_time = spawn->start_time,
	     .created_at = { frames, count });
}

void spawn_announce(struct thread *thread, int32_t child, uint64_t start_time, uintptr_t sp)
{
	if (!thread)
		return;
	calls_sync(thread, sp);
	shielded(announce, &(struct announcement){ thread, child, start_time });
}
