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
#include "lib/preload/elf/libc.h"
#include "lib/preload/elf/runtime.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/environment.h"
#include "lib/preload/process/exit.h"
#include "lib/preload/process/faults.h"
#include "lib/preload/process/fork.h"
#include "lib/preload/session/command.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/hooks.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/state/shield.h"
#include "lib/preload/threads/lifecycle.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void do_nothing(void)
{
}

/*
 * The loader calls this as it relocates us. It fills thread-local data in only after the
 * executable's ifunc resolvers have run, and those may be instrumented.
 */
__attribute__((used)) static void (*note_relocation(void))(void)
{
	own_gate = &gate_unseen;
	is_relocated = true;
	return do_nothing;
}

static void resolved_at_relocation(void) __attribute__((ifunc("note_relocation")));
__attribute__((used)) static void (*const asks_for_it)(void) = resolved_at_relocation;

/* Whether the program's hooks are those of another library, which has NAME in its path. */
static bool hooks_are_in(const char *name)
{
	Dl_info module;
	void *hook = dlsym(RTLD_DEFAULT, ENTRY_HOOK);

	return !is_own_code((uintptr_t) hook) && dladdr(hook, &module) &&
	       strstr(module.dli_fname, name);
}

/* Not through REAL(), which may be a sanitizer's. */
static void learn_jump_buffers(void)
{
	void *function = libc_function("_setjmp");

	if (function)
		jump_buffer_learn(function);
}

/*
 * A run-time that asks libc itself for the function, or a library that searches from its own place,
 * would go round us. If a third party stands between us and libc, it may be just about to ask.
 */
static void stand_in_libc(const char *name, enum real_function real)
{
	if (libc_holds((uintptr_t) real_address(real)))
		libc_replace(name);
}

void start_binding(void)
{
	static bool done;

	if (EXCHANGE(done, true))
		return;
	libc_bind();
	real_resolve_all();
	STORE(real_table[REAL_clock_gettime], libc_function("clock_gettime"));
	stand_in_libc("pthread_create", REAL_pthread_create);
	stand_in_libc("thrd_create", REAL_thrd_create);
	stand_in_libc("dlmopen", REAL_dlmopen);
	stand_in_libc("dlclose", REAL_dlclose);
}

/* The first thread runs this before there can be a second, which would come through us. */
static void initialise(void *unused)
{
	(void) unused;
	if (process_is_initialised())
		return;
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
	modules_scan(RAN_ANYTHING);
	/* In this order, a thread that starts meanwhile is in the dump or announces itself. */
	STORE_RELEASE(process_started, true);
	sessions_start();
	if (!sessions_any())
		dump_close_gates();
}

static void initialise_once(void)
{
	if (process_is_initialised() || own_gate != &gate_unseen)
		return;
	start_binding();
	shielded_in_place(initialise, NULL);
}

struct thread *start_and_find_caller(void)
{
	/* The executable's ifunc resolvers and preinit functions run before libc has our variables.
	 */
	if (environ)
		initialise_once();
	return caller_thread();
}

__attribute__((constructor(101))) static void before_providers(void)
{
	initialise_once();
	caller_thread();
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
