/* SPDX-License-Identifier: MIT */
/* The facts of the process, and its count of dropped calls. */
#include "lib/preload/state/process.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/procfs.h"
#include "lib/preload/state/spool.h"

#include <sys/mman.h>
#include <unistd.h>

struct fork_canary fork_canary;
bool process_initialised, process_started;

static struct spool_slot spare_slot;
static struct spool_slot *slot = &spare_slot;
/* Where the recorder finds our losses: an ancestor's slot, if ours could not be put in a file. */
static struct spool_slot *ledger = &spare_slot;
static bool counted_unspooled;

const struct process_facts *process_facts(void)
{
	return &slot->process;
}

void process_add_dropped(void)
{
	FETCH_ADD(ledger->dropped, 1);
}

uint64_t process_take_dropped(void)
{
	return LOAD(ledger->dropped) ? EXCHANGE(ledger->dropped, 0) : 0;
}

void process_count_in_tracepoint(int change)
{
	FETCH_ADD(slot->in_tracepoint, change);
}

void process_note_unspooled(void)
{
	if (config.spool && !EXCHANGE(counted_unspooled, true))
		FETCH_ADD(ledger->unspooled, 1);
}

bool process_note_flushed(void)
{
	if (EXCHANGE(counted_unspooled, false))
		FETCH_ADD(ledger->unspooled, -1);
	return ledger == slot && !LOAD(slot->unspooled) && !LOAD(slot->dropped);
}

static void describe(uint32_t flags)
{
	uint64_t now = clock_ns();

	spool_open(getpid(), now);
	slot = spool_acquire();
	if (!slot)
		slot = &spare_slot;

	struct process_facts *facts = &slot->process;
	ssize_t length = readlink("/proc/self/exe", facts->executable, FACTS_PATH_MAX - 1);

	facts->executable[length > 0 ? length : 0] = '\0';
	facts->pid = getpid();
	facts->ppid = getppid();
	facts->flags = flags | (config.flight ? PROCESS_FLIGHT : 0) |
		       (clock_has_counter ? 0 : PROCESS_NO_COUNTER);
	facts->birth = procfs_birth();
	facts->image_time = now;
	STORE_RELEASE(slot->kind, SPOOL_PROCESS);
	STORE(fork_canary.mode_mask, UINT32_MAX);
}

void process_init(uint32_t flags)
{
	madvise(&fork_canary, sizeof(fork_canary), MADV_WIPEONFORK);
	describe(flags);
	ledger = slot;
}

void process_reinit_after_fork(void)
{
	struct spool_slot *parents = slot;

	describe(parents->process.flags | PROCESS_FORKED);
	counted_unspooled = false;
	if (parents != &spare_slot && parents != ledger)
		spool_unmap(parents);
	if (!slot->in_file && ledger->in_file)
		return;
	if (ledger != &spare_slot)
		spool_unmap(ledger);
	ledger = slot;
}
