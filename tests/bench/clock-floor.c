/* SPDX-License-Identifier: MIT */
/* Hooks that only read the cycle counter: the least that a tracer with times can cost. */
#include "lib/format/counter.h"

static __thread __attribute__((tls_model("initial-exec"))) volatile uint64_t last;

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

void __cyg_profile_func_enter(void *function, void *call_site)
{
	(void) function;
	(void) call_site;
	last = counter_read();
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
	(void) function;
	(void) call_site;
	last = counter_read();
}
