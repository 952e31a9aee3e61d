/* SPDX-License-Identifier: MIT */
/*
 * For an instrumented build. mixed() spends 300 ms of CPU time in a function that is not traced,
 * and 100 ms in its own code. Then tiny() is called so often that the hooks take most of the time.
 */
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))

UNTRACED static long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define BURN(ms)                                            \
	for (long end = cpu_ms() + (ms); cpu_ms() < end;) { \
		for (int i = 0; i < 100000; i++)            \
			__asm__ volatile("");               \
	}

UNTRACED static void library_inner(void){ BURN(300) }

UNTRACED static void library_entry(void)
{
	library_inner();
}

static void mixed(void)
{
	library_entry();
	BURN(100)
}

static void tiny(void)
{
}

int main(void)
{
	mixed();
	for (int i = 0; i < 3000000; i++)
		tiny();
	return 0;
}
