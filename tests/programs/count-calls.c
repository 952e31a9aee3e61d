/* SPDX-License-Identifier: MIT */
/* A preload that only counts entries, and writes "offset count" lines to ./counts.txt at exit. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#define PLACES (1 << 16)

static struct {
	void *function;
	uint64_t calls;
} table[PLACES];

void __cyg_profile_func_enter(void *function, void *call_site);

void __cyg_profile_func_enter(void *function, void *call_site)
{
	(void) call_site;
	for (uintptr_t at = (uintptr_t) function >> 4;; at++) {
		void *found =
			__sync_val_compare_and_swap(&table[at % PLACES].function, NULL, function);

		if (!found || found == function) {
			__sync_fetch_and_add(&table[at % PLACES].calls, 1);
			return;
		}
	}
}

__attribute__((destructor)) static void write_counts(void)
{
	FILE *file = fopen("counts.txt", "w");
	Dl_info module;

	for (size_t i = 0; file && i < PLACES; i++)
		if (table[i].function && dladdr(table[i].function, &module))
			fprintf(file, "%016tx %ju\n",
				(char *) table[i].function - (char *) module.dli_fbase,
				(uintmax_t) table[i].calls);
	if (file)
		fclose(file);
}
