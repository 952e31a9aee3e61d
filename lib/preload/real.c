/* SPDX-License-Identifier: MIT */
/* Finds the functions behind our interposers. */
#include "lib/preload/real.h"

#include "lib/preload/elf.h"

#include <dlfcn.h>
#include <errno.h>

void *real_table[REAL_COUNT];

static void *unless_ours(void *address)
{
	return elf_is_ours((uintptr_t) address) ? NULL : address;
}

static void *find_next(const char *name)
{
	void *address = dlsym(RTLD_NEXT, name);

	/* A program that links us may list the library that defines it first. */
	if (!address)
		address = unless_ours(dlsym(RTLD_DEFAULT, name));
	if (!address)
		dlerror(); /* the message is not the program's to find */
	return address;
}

/* Threads that race here store equal values. */
void real_resolve_all(void)
{
	static const char *const names[] = {
#define X(name) #name,
		REAL_FUNCTIONS(X)
#undef X
	};
	static bool resolved;
	int saved_errno = errno;

	if (LOAD_ACQUIRE(resolved))
		return;
	for (size_t i = 0; i < REAL_COUNT; i++)
		STORE(real_table[i], find_next(names[i]));
	STORE_RELEASE(resolved, true);
	errno = saved_errno;
}
