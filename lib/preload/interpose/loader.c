/* SPDX-License-Identifier: MIT */
/* Interposers that tell when a library comes or goes. */
#include "lib/preload/base/real.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/start/patch.h"
#include "lib/preload/start/start.h"

#include <dlfcn.h>

EXPORT void __gmon_start__(void);

static void scan(void *unused)
{
	(void) unused;
	modules_scan();
}

static void patch(void *unused)
{
	(void) unused;
	patch_new_modules();
}

static void scan_if_started(void)
{
	if (process_has_started() && caller_own_thread())
		shielded_in_place(scan, NULL);
}

/*
 * The start code of every library calls this, if anything defines it, just before the library's
 * constructors. A wrapper around dlopen() would come too late for those, and would change whose
 * RUNPATH and $ORIGIN the loader searches.
 */
void __gmon_start__(void)
{
	tracer_note_loading();
	if (patch_is_wanted() && start_and_find_caller())
		shielded_in_place(patch, NULL);
	scan_if_started();
}

EXPORT int dlclose(void *handle)
{
	int result = REAL(dlclose)(handle);

	if (result == 0)
		scan_if_started();
	return result;
}
