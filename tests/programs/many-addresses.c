/* SPDX-License-Identifier: MIT */
/*
 * usage: many-addresses COUNT [ROUNDS]. Calls the hooks as that many functions would, with none to
 * compile.
 */
#include <stdint.h>
#include <stdlib.h>

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

int main(int argc, char **argv)
{
	uintptr_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

	for (long rounds = argc > 2 ? atol(argv[2]) : 1; rounds > 0; rounds--) {
		for (uintptr_t i = 1; i <= count; i++) {
			__cyg_profile_func_enter((void *) (i * 16), NULL);
			__cyg_profile_func_exit((void *) (i * 16), NULL);
		}
	}
	return 0;
}
