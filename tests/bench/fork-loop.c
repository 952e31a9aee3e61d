/* SPDX-License-Identifier: MIT */
/* usage: fork-loop CHILDREN CALLS. Prints the microseconds from one fork to the child's end. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static void tiny(void)
{
	__asm__ volatile("");
}

__attribute__((no_instrument_function)) static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec * 1e6 + (double) now.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	long children = atol(argv[1]), calls = atol(argv[2]);
	double start = now_us();

	for (long i = 0; i < children; i++) {
		if (fork() == 0) {
			while (calls-- > 0)
				tiny();
			exit(0);
		}
		if (wait(NULL) < 0)
			return 1;
	}
	printf("%.1f\n", (now_us() - start) / (double) children);
	return 0;
}
