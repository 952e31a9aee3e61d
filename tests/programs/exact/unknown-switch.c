/* SPDX-License-Identifier: MIT */
/* Switches among many stacks by means that no library can see, and prints its memory's growth. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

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

static long peak_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

int main(void)
{
	static _Alignas(16) char stacks[STACKS][STACK_SIZE];
	long early = 0;

	for (int i = 0; i < ROUNDS; i++) {
		run_on(stacks[i % STACKS] + STACK_SIZE);
		if (i == ROUNDS / 10)
			early = peak_kib();
	}
	printf("%ld\n", peak_kib() - early);
	return 0;
}
