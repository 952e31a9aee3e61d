/* SPDX-License-Identifier: MIT */
/* Finds the functions behind our interposers. */
#include "lib/preload/base/real.h"

#include "lib/preload/base/arch.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#define ERRNO_MAX 4095

void *real_table[REAL_COUNT];
bool is_relocated;

static void *unless_ours(void *address)
{
	return is_own_code((uintptr_t) address) ? NULL : address;
}

static void *find_next(const char *name)
{
	void *address = dlsym(RTLD_NEXT, name);

#ifdef __x86_64__
	/* Until 2.36 dlsym() gave the old posix_spawn, which falls back on the shell. */
	if (address && strstr(name, "posix_spawn") &&
	    address == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
		address = dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
#endif
	/* A program that links us may list the library that defines it first. */
	if (!address)
		address = unless_ours(dlsym(RTLD_DEFAULT, name));
	if (!address)
		dlerror(); /* the message is not the program's to find */
	return address;
}

/* Threads that race here store equal values. */
void real_resolve(void **table, const char *const *names, size_t count)
{
	int saved_errno = errno;

	for (size_t i = 0; i < count; i++)
		STORE(table[i], find_next(names[i]));
	errno = saved_errno;
}

void real_resolve_all(void)
{
	static const char *const names[] = {
#define X(name) #name,
		REAL_FUNCTIONS(X)
#undef X
	};
	static bool resolved;

	if (!LOAD_ACQUIRE(resolved))
		real_resolve(real_table, names, REAL_COUNT);
	STORE_RELEASE(resolved, true);
}

long unrelocated_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	long result = raw_syscall6(number, a, b, c, d, e, f);

	return result < 0 && result >= -ERRNO_MAX ? -1 : result;
}

void close_own(int fd)
{
	raw_syscall(SYS_close, fd, 0, 0, 0);
}
