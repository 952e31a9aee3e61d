/* SPDX-License-Identifier: MIT */
/* The library's start, and the facts of the process. */
#include "lib/preload/process.h"

#include "lib/preload/clock.h"
#include "lib/preload/config.h"
#include "lib/preload/descriptors.h"
#include "lib/preload/dump.h"
#include "lib/preload/elf.h"
#include "lib/preload/emit.h"
#include "lib/preload/environment.h"
#include "lib/preload/exit.h"
#include "lib/preload/fork.h"
#include "lib/preload/lifecycle.h"
#include "lib/preload/loader.h"
#include "lib/preload/modules.h"
#include "lib/preload/procfs.h"
#include "lib/preload/real.h"
#include "lib/preload/runtime.h"
#include "lib/preload/sessions.h"
#include "lib/preload/shield.h"
#include "lib/preload/spool.h"
#include "tp/cyg-profile.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct fork_canary fork_canary;
bool process_initialised, process_started;

static struct spool_slot spare_slot;
static struct spool_slot *slot = &spare_slot;
/* Where the recorder finds our losses: an ancestor's slot, if ours could not be put in a file. */
static struct spool_slot *ledger = &spare_slot;
static bool counted_unspooled;
static struct range lttng_extent;

const struct process_facts *process_facts(void)
{
	return &slot->process;
}

bool process_is_lttng_code(uintptr_t address)
{
	return range_holds(lttng_extent, address);
}

void process_add_dropped(void)
{
	FETCH_ADD(ledger->dropped, 1);
}

struct turnstile *process_begin_event(void)
{
	struct turnstile *turn = turnstile_enter();

	FETCH_ADD(slot->in_tracepoint, 1);
	return turn;
}

void process_end_event(struct turnstile *turn)
{
	FETCH_ADD(slot->in_tracepoint, -1);
	turnstile_leave(turn);
}

void process_report_dropped(void)
{
	uint64_t calls = LOAD(ledger->dropped) ? EXCHANGE(ledger->dropped, 0) : 0;

	if (calls)
		EMIT(dropped, slot->process.pid, calls);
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

static bool hooks_are_ours(void)
{
	Dl_info module;
	void *hook = dlsym(RTLD_DEFAULT, "__cyg_profile_func_enter");

	return elf_is_ours((uintptr_t) hook) || !dladdr(hook, &module) ||
	       !strstr(module.dli_fname, "liblttng-ust-cyg-profile");
}

/* The first thread runs this before there can be a second, which would come through us. */
void process_init(void)
{
	struct elf_object lttng;

	if (process_is_initialised())
		return;
	real_resolve_all();
	config_read(&config, secure_getenv);
	clock_init(config.allow_counter);
	if (elf_find((uintptr_t) real_address(REAL_lttng_ust_before_fork), &lttng))
		lttng_extent = lttng.extent;
	madvise(&fork_canary, sizeof(fork_canary), MADV_WIPEONFORK);
	describe(hooks_are_ours() ? 0 : PROCESS_FOREIGN_HOOKS);
	ledger = slot;
	turnstile_init();
	runtime_init();
	descriptors_init();
	lifecycle_init();
	fork_init();
	STORE_RELEASE(process_initialised, true);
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

static void start(void *unused)
{
	(void) unused;
	environment_init();
	exit_init();
	loader_note_answers();
	modules_scan();
	/* In this order, a thread that starts meanwhile is in the dump or announces itself. */
	STORE_RELEASE(process_started, true);
	sessions_start();
	if (!sessions_any())
		dump_close_gates();
}

static int is_stock_provider(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void) size;
	(void) unused;
	return strstr(info->dlpi_name, "liblttng-ust-cyg-profile.so") != NULL;
}

__attribute__((constructor(101))) static void before_providers(void)
{
	lifecycle_first();
	/* With two providers of one name, LTTng records each call twice or refuses the second. */
	if (dl_iterate_phdr(is_stock_provider, NULL))
		cyg_profile_provider_withhold();
}

/* The Makefile links this after the providers, so that their constructors have run. */
__attribute__((constructor)) static void after_providers(void)
{
	shielded_in_place(start, NULL);
	/* C promises this to main(), and LTTng's constructor leaves EINVAL. */
	errno = 0;
}

/*
 * The loader runs a preloaded library's constructor after those of the program's libraries.
 * Opening ourselves again makes it run ours now, and LTTng's before that.
 */
static void run_constructors(void *unused)
{
	Dl_info module;

	(void) unused;
	if (dladdr((void *) run_constructors, &module))
		dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

bool process_start_early(uintptr_t function)
{
	struct elf_object object;

	if (!lifecycle_first())
		return false;
	if (current_tid() != process_facts()->pid || process_facts()->flags & PROCESS_FORKED)
		return true;
	/*
	 * This early, the executable and an allocator run only on behalf of the loader and LTTng,
	 * and may hold a lock that the constructors need.
	 */
	if (!elf_find(function, &object) || !*object.name ||
	    range_holds(object.extent, (uintptr_t) malloc))
		return false;
	shielded_in_place(run_constructors, NULL);
	return true;
}
