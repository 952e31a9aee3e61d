/* SPDX-License-Identifier: MIT */
/* Modules whose calls would go to other hooks than ours. */
#pragma once

#include "lib/preload/elf/file.h"

#define ENTRY_HOOK "__cyg_profile_func_enter"
#define EXIT_HOOK "__cyg_profile_func_exit"

/* How much of a module may have run by the time that it is found. */
enum head_start {
	RAN_NOTHING,
	RAN_CONSTRUCTORS,
	RAN_ANYTHING,
};

/*
 * Before any plugin is loaded, if that can be; only the first time does anything, and takes the
 * loader's lock. FIRST_ENTRY is an entry hook that first has its caller's module scanned.
 */
void hooks_init(void *first_entry);
/*
 * RTLD_DEEPBIND and a new link namespace both give a module the empty hooks of a libc. If OBJECT
 * is a libc, the modules that are loaded from now on get first_entry() from it instead.
 */
void hooks_stand_in(const struct elf_object *object);
/* Mends the module of FUNCTION, if that still calls first_entry(). Hold `scan_lock`. */
void hooks_claim_caller(uintptr_t function);
/* Ours, wherever first_entry() is in use. */
void *hooks_entry(void);

/*
 * Binds a new module to our hooks, unless it is using real ones of another's. Returns why some of
 * its calls will be missing all the same, or "". FILE is the module's, and may be empty.
 */
const char *hooks_claim(const struct elf_object *object, struct elf_image file,
			enum head_start head_start);
