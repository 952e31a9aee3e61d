/* SPDX-License-Identifier: MIT */
/*
 * The order of start-up. Whatever reaches the library first runs initialise(): its own constructor,
 * LTTng's as it creates a thread, or a hook in the constructor of one of the program's libraries.
 * start() then runs as the library's last constructor.
 */
#include "lib/preload/start/start.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/real.h"
#include "lib/preload/elf/elf.h"
#include "lib/preload/elf/runtime.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/environment.h"
#include "lib/preload/process/exit.h"
#include "lib/preload/process/faults.h"
#include "lib/preload/process/fork.h"
#include "lib/preload/session/command.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/shield.h"
#include "lib/preload/threads/lifecycle.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>

/* Whether the program's hooks are those of another library, which has NAME in its path. */
static bool hooks_are_in(const char *name)
{
	Dl_info module;
	void *hook = dlsym(RTLD_DEFAULT, "__cyg_profile_func_enter");

	return !is_own_code((uintptr_t) hook) && dladdr(hook, &module) &&
	       strstr(module.dli_fname, name);
}

/* Not through REAL(), which may be a sanitizer's. */
static void learn_jump_buffers(void)
{
	struct elf_object libc;
	void *function = elf_find((uintptr_t) gnu_get_libc_version(), &libc)
				 ? elf_export(&libc, "_setjmp")
				 : NULL;

	if (function)
		jump_buffer_learn(function);
}

/* The first thread runs this before there can be a second, which would come through us. */
static void initialise(void *unused)
{
	(void) unused;
	if (process_is_initialised())
		return;
	real_resolve_all();
	config_read(&config, secure_getenv);
	clock_init(config.allow_counter);
	/* A program can have both builds of the library, and is one process all the same. */
	output_init(!hooks_are_in("/libthreadline"));
	process_init((hooks_are_in("liblttng-ust-cyg-profile") ? PROCESS_FOREIGN_HOOKS : 0) |
		     (output_is_spooled() ? PROCESS_SPOOLED : 0));
	tracer_init(sessions_review);
	runtime_init();
	learn_jump_buffers();
	lifecycle_init(exit_thread);
	fork_init();
	faults_init();
	STORE_RELEASE(process_initialised, true);
	debug_log("initialised in %s", process_facts()->executable);
}

static void start(void *arguments)
{
	command_init(arguments);
	tracer_start();
	environment_init();
	exit_init();
	modules_scan();
	/* In this order, a thread that starts meanwhile is in the dump or announces itself. */
	STORE_RELEASE(process_started, true);
	sessions_start();
	if (!sessions_any())
		dump_close_gates();
}

struct thread *start_and_find_caller(void)
{
	if (!process_is_initialised() && own_gate == &gate_unseen)
		shielded_in_place(initialise, NULL);
	return caller_thread();
}

__attribute__((constructor(101))) static void before_providers(void)
{
	start_and_find_caller();
	tracer_before_providers();
}

/* The Makefile links this after the providers, so that their constructors have run. */
__attribute__((constructor)) static void after_providers(int count, char **arguments)
{
	(void) count;
	shielded_in_place(start, arguments);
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

bool start_from_hook(uintptr_t function)
{
	struct elf_object object;

	if (!start_and_find_caller())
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
