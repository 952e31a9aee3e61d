/* SPDX-License-Identifier: MIT */
/* The facts of the process, and its count of dropped calls. */
#include "lib/preload/state/process.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/procfs.h"

#include <sys/mman.h>
#include <unistd.h>

struct fork_canary fork_canary;
bool process_initialised, process_started;

static struct process_facts facts;
static uint64_t own_dropped, *dropped = &own_dropped;

const struct process_facts *process_facts(void)
{
	return &facts;
}

void process_add_dropped(void)
{
	/* A child that has not noticed its fork yet would add to its parent's count, which will do.
	 */
	FETCH_ADD(*LOAD(dropped), 1);
}

uint64_t process_take_dropped(void)
{
	return LOAD(*dropped) ? EXCHANGE(*dropped, 0) : 0;
}

void process_count_dropped_in(uint64_t *counter)
{
	STORE(dropped, counter ? counter : &own_dropped);
}

void process_init(uint32_t flags)
{
	ssize_t length = readlink("/proc/self/exe", facts.executable, FACTS_PATH_MAX - 1);

	facts.executable[length > 0 ? length : 0] = '\0';
	facts.pid = getpid();
	facts.ppid = getppid();
	facts.flags = flags | (config.flight ? PROCESS_FLIGHT : 0) |
		      (clock_has_counter ? 0 : PROCESS_NO_COUNTER);
	facts.birth = procfs_birth();
	facts.image_time = clock_ns();
	madvise(&fork_canary, sizeof(fork_canary), MADV_WIPEONFORK);
	STORE(fork_canary.mode_mask, UINT32_MAX);
}

uint64_t process_birth_of_child(void)
{
	/* Under `record`, a child may run under a seccomp filter that forbids opening files. */
	return facts.flags & PROCESS_SPOOLED ? 0 : procfs_birth();
}

void process_reinit_after_fork(void)
{
	facts.ppid = facts.pid;
	facts.pid = getpid();
	facts.flags |= PROCESS_FORKED;
	facts.birth = process_birth_of_child();
	facts.image_time = clock_ns();
	own_dropped = 0;
	STORE(fork_canary.mode_mask, UINT32_MAX);
}

static struct range import_slots;

struct range process_import_slots(void)
{
	return import_slots;
}

void process_add_import_slot(uintptr_t slot)
{
	uintptr_t low = import_slots.size ? min_size(import_slots.low, slot) : slot;
	uintptr_t high = import_slots.low + import_slots.size;

	import_slots = (struct range){ low, (slot < high ? high : slot + sizeof(slot)) - low };
}
