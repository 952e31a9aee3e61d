/* SPDX-License-Identifier: MIT */
/*
 * usage: clock-probe MILLISECONDS. Calls probe() between two LTTng events, again and again, after
 * rests and bursts of many lengths. The call's packed time must lie between theirs.
 */
#include <lttng/tracef.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static void filler(void)
{
	__asm__ volatile("");
}

__attribute__((noinline)) static void probe(void)
{
	lttng_ust_tracef("after");
}

__attribute__((no_instrument_function)) static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	long end = now_ms() + (argc > 1 ? atol(argv[1]) : 0);

	for (unsigned int round = 0; now_ms() < end; round++) {
		usleep(round % 16 ? round * 37 % 3000 : round * 7919 % 120000);
		for (unsigned int i = 0; i < round * 131 % 700; i++)
			filler();
		/* The first warms the caches, so that the pair is close. */
		lttng_ust_tracef("warm");
		lttng_ust_tracef("before");
		probe();
	}
	return 0;
}
