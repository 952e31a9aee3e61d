/* SPDX-License-Identifier: MIT */
/* Finds lttng-ust, and the functions behind this folder's interposers. */
#include "lib/preload/output/lttng/lttng.h"

#include "lib/preload/elf/libc.h"

void *next_address(enum next_function which)
{
	static const char *const names[] = {
#define X(name) #name,
		NEXT_FUNCTIONS(X)
#undef X
	};
	static void *table[NEXT_COUNT];
	static bool resolved;

	if (unlikely(!LOAD_ACQUIRE(resolved))) {
		/* libnuma calls syscall() before any other library has started. */
		libc_bind();
		real_resolve(table, names, NEXT_COUNT);
		STORE_RELEASE(resolved, true);
	}
	return LOAD(table[which]);
}

const struct elf_object *lttng_library(void)
{
	static struct elf_object library;

	if (!library.segments)
		elf_find((uintptr_t) next_address(NEXT_lttng_ust_before_fork), &library);
	return &library;
}
