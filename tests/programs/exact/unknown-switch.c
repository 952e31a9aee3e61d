/* SPDX-License-Identifier: MIT */
/* Switches among many stacks by means that no library can see, and prints its memory's growth. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_SIZE (64 << 10)
#define STACKS 16
#define ROUNDS 20000

static void *way_back[5];

__attribute__((noinline)) static void abandon(void)
{
	__builtin_longjmp(way_back, 1);
}

__attribute__((noinline)) static void visit(void)
{
	abandon();
}

__attribute__((noinline)) static void run_on(char *top)
{
	if (__builtin_setjmp(way_back))
		return;
#ifdef __x86_64__
	__asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(top), "r"(visit) : "memory");
#else
	__asm__ volatile("mov sp, %0; blr %1" : : "r"(top), "r"(visit) : "memory");
#endif
	/* Never reached, but only a call that it can see tells gcc that the jump may come. */
	visit();
}

/* Not the spool, which is shared memory of a fixed size, and fills as the trace grows. */
static long private_kib(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];

	while (fgets(line, sizeof(line), status) && strncmp(line, "RssAnon:", 8) != 0)
		continue;
	fclose(status);
	return strtol(line + 8, NULL, 10);
}

int main(void)
{
	static _Alignas(16) char stacks[STACKS][STACK_SIZE];
	long early = 0;

	for (int i = 0; i < ROUNDS; i++) {
		run_on(stacks[i % STACKS] + STACK_SIZE);
		if (i == ROUNDS / 10)
			early = private_kib();
	}
	printf("%ld\n", private_kib() - early);
	return 0;
}
