/* SPDX-License-Identifier: MIT */
/* Interposers that tell when a library comes or goes. */
#include "lib/preload/base/real.h"
#include "lib/preload/elf/libc.h"
#include "lib/preload/entry/patched.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/start/patch.h"
#include "lib/preload/start/start.h"

#include <dlfcn.h>
#include <string.h>

EXPORT void __gmon_start__(void);

/* The C halves of trampolines, which leave their caller's return address in place. */
void *before_dlmopen(Lmid_t space, const char *file);
void *before_watched_dlsym(void);
void *before_first_entry(void *function);
HIDDEN void watched_dlsym(void);
HIDDEN void first_entry(void);

/* It is a constructor too, for a program that has a __gmon_start__() of its own. */
__attribute__((constructor(101))) static void bind_early(void)
{
	start_binding();
	hooks_init(first_entry);
}

static void scan(void *foreign)
{
	modules_scan(*(enum head_start *) foreign);
}

static void patch(void *unused)
{
	(void) unused;
	patched_init();
	patch_new_modules();
}

static void scan_if_started(enum head_start foreign)
{
	if (process_has_started() && caller_own_thread())
		shielded_in_place(scan, &foreign);
}

/*
 * The start code of every library calls this, if anything defines it, just before the library's
 * constructors. A wrapper around dlopen() would come too late for those, and would change whose
 * RUNPATH and $ORIGIN the loader searches.
 */
void __gmon_start__(void)
{
	bind_early();
	tracer_note_loading();
	if (patch_is_wanted() && start_and_find_caller())
		shielded_in_place(patch, NULL);
	scan_if_started(RAN_CONSTRUCTORS);
}

EXPORT int dlclose(void *handle)
{
	/* This is the last chance to find a library that nothing has told us of. */
	scan_if_started(RAN_ANYTHING);

	int result = REAL(dlclose)(handle);

	if (result == 0)
		scan_if_started(RAN_ANYTHING);
	return result;
}

/* For a module that the scan took for the one that was at its address before. */
static void claim_caller(void *function)
{
	lock_acquire(&scan_lock);
	hooks_claim_caller((uintptr_t) function);
	lock_release(&scan_lock);
}

void *before_first_entry(void *function)
{
	if (own_gate != &gate_inert) {
		scan_if_started(RAN_CONSTRUCTORS);
		shielded_in_place(claim_caller, function);
	}
	return hooks_entry();
}

static void *dlmopen_and_scan(Lmid_t space, const char *file, int flags)
{
	void *handle = REAL(dlmopen)(space, file, flags);

	scan_if_started(RAN_CONSTRUCTORS);
	return handle;
}

void *before_watched_dlsym(void)
{
	scan_if_started(RAN_CONSTRUCTORS);
	return libc_function("dlsym");
}

static int watch_dlsym(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct elf_object object;

	(void) size;
	(void) unused;
	if (elf_at(elf_extent(info).low, &object) && !is_own_code(object.extent.low))
		elf_redirect(&object, "dlsym", watched_dlsym);
	return 0;
}

static void watch_every_dlsym(void *unused)
{
	if (!libc_holds((uintptr_t) dlsym(RTLD_DEFAULT, "dlsym")))
		return;
	lock_acquire(&scan_lock);
	dl_iterate_phdr(watch_dlsym, unused);
	lock_release(&scan_lock);
}

/*
 * A new namespace has neither our hooks nor our __gmon_start__(), so we look when it is loaded. But
 * the search for a name without a path depends on who calls. Then the program itself must call, and
 * we look when it asks for a symbol.
 */
void *before_dlmopen(Lmid_t space, const char *file)
{
	if (space == LM_ID_BASE || !file)
		return REAL(dlmopen);
	if (strchr(file, '/') && !strchr(file, '$'))
		return dlmopen_and_scan;
	modules_expect_strays();
	shielded_in_place(watch_every_dlsym, NULL);
	return REAL(dlmopen);
}
