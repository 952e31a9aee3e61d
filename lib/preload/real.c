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

static void *find_in_loaded(const char *path, const char *name)
{
	void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	void *address = handle ? unless_ours(dlsym(handle, name)) : NULL;

	if (handle)
		REAL(dlclose)(handle);
	if (!address)
		dlerror();
	return address;
}

void *real_as_seen_from(const char *name, const void *caller)
{
	static const char *const runtimes[] = { "libstdc++.so.6", "libc++abi.so.1", "libgcc_s.so.1",
						"libunwind.so.1" };
	int saved_errno = errno;
	void *address = find_next(name);
	Dl_info module;

	if (!address && dladdr(caller, &module))
		address = find_in_loaded(module.dli_fname, name);
	for (size_t i = 0; !address && i < ARRAY_SIZE(runtimes); i++)
		address = find_in_loaded(runtimes[i], name);
	errno = saved_errno;
	return address;
}
