/* SPDX-License-Identifier: MIT */
/*
 * usage: busy-threads [coroutines]. Three threads fill many batches with recursion and jumps, and
 * the process ends inside a call. With an argument, each also resumes a coroutine now and then.
 */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define WORKERS 2
#define ROUNDS 400

static int with_coroutines;
static __thread ucontext_t resumer, coroutine;
static __thread jmp_buf landing;

NOINLINE static int even(int n);

NOINLINE static int odd(int n)
{
	return n < 2 ? n : even(n - 1) + odd(n - 2);
}

NOINLINE static int even(int n)
{
	return n < 2 ? n : odd(n - 1) + even(n - 2);
}

NOINLINE static void jump(void)
{
	longjmp(landing, odd(3) + 1);
}

NOINLINE static void rare(void)
{
	if (!setjmp(landing))
		jump();
	usleep(1000);
}

NOINLINE static int once(void)
{
	return odd(2);
}

NOINLINE static void yield(void)
{
	swapcontext(&coroutine, &resumer);
}

NOINLINE static void generate(void)
{
	for (;;) {
		even(5);
		yield();
	}
}

NOINLINE static void *work(void *unused)
{
	const size_t stack_size = 64 << 10;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = malloc(stack_size), .ss_size = stack_size };
	makecontext(&coroutine, generate, 0);
	for (int round = 0; round < ROUNDS; round++) {
		even(10 + round % 4);
		if (round == ROUNDS / 3)
			once();
		if (round % 50 == 7)
			rare();
		if (with_coroutines && round % 60 == 30)
			swapcontext(&resumer, &coroutine);
	}
	return unused;
}

NOINLINE static void finish(void)
{
	work(NULL);
	exit(0);
}

int main(int argc, char **argv)
{
	pthread_t workers[WORKERS];

	with_coroutines = argc > 1 && argv[1][0];
	for (int i = 0; i < WORKERS; i++)
		pthread_create(&workers[i], NULL, work, NULL);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	finish();
}
