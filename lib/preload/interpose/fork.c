/* SPDX-License-Identifier: MIT */
/* Interposers that copy the process, or share its memory with a child. */
#include "lib/preload/process/fork.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/real.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/spawn.h"

#include <pty.h>
#include <sched.h>
#include <unistd.h>

EXPORT pid_t fork(void)
{
	fork_before_wrapped();
	return fork_after_wrapped(REAL(fork)());
}

EXPORT int daemon(int keep_directory, int keep_descriptors)
{
	fork_before_wrapped();
	return fork_after_wrapped(REAL(daemon)(keep_directory, keep_descriptors));
}

EXPORT int forkpty(int *master, char *name, const struct termios *settings,
		   const struct winsize *size)
{
	fork_before_wrapped();
	return fork_after_wrapped(REAL(forkpty)(master, name, settings, size));
}

static void share(enum sharing sharing, uintptr_t sp)
{
	struct thread *thread = caller_thread();

	if (!thread || caller_is_guest(thread) || thread->sharing)
		return;
	/* An event also makes LTTng cache the thread's context before a guest could. */
	if (sharing == SHARING_VFORK)
		spawn_announce(thread, 0, clock_ns(), sp);
	thread->sharing = sharing;
	gate_close(&thread->gate);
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
