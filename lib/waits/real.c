/* SPDX-License-Identifier: MIT */
/* Finds the functions behind our interposers. */
#include "lib/waits/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

void *real_table[REAL_COUNT];

/*
 * On x86-64 glibc keeps the condition variables of before 2.3.2, which have another layout, and
 * dlsym() gave those until 2.36.
 */
static void *current_version(const char *name, void *address)
{
#ifdef __x86_64__
	bool has_two = strstr(name, "_cond_") && !strstr(name, "clock");

	if (has_two && address == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
		return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#endif
	(void) name;
	return address;
}

/* Threads that race here store equal values. */
void *real_resolve(enum real_function which)
{
	static const char *const names[] = {
#define X(name) #name,
		REAL_FUNCTIONS(X)
#undef X
	};
	int saved_errno = errno;
	void *address = current_version(names[which], dlsym(RTLD_NEXT, names[which]));

	STORE(real_table[which], address);
	errno = saved_errno;
	return address;
}

void real_resolve_all(void)
{
	for (enum real_function which = 0; which < REAL_COUNT; which++)
		real_address(which);
}
