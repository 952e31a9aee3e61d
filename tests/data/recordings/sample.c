/* SPDX-License-Identifier: MIT */
/* The program in these recordings: a little of everything, with counts that can be read off. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAP_US 50000

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf back;

/* fib(6) makes 25 calls, and fib(3) makes 5. */
static int fib(int n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void jump(void)
{
	longjmp(back, 1);
}

static void nap(void)
{
	usleep(NAP_US);
}

static void pass_gate(void)
{
	pthread_mutex_lock(&gate);
	pthread_mutex_unlock(&gate);
}

static void *inner(void *unused)
{
	pthread_setname_np(pthread_self(), "inner");
	pass_gate();
	fib(6);
	return unused;
}

static void *outer(void *unused)
{
	pthread_t thread;

	pthread_setname_np(pthread_self(), "outer");
	pthread_mutex_lock(&gate);
	pthread_create(&thread, NULL, inner, NULL);
	nap();
	pthread_mutex_unlock(&gate);
	pthread_join(thread, NULL);
	return unused;
}

static void die(void)
{
	pthread_setname_np(pthread_self(), "child");
	fib(3);
	raise(SIGKILL);
}

int main(void)
{
	pthread_t thread;

	if (!setjmp(back))
		jump();
	pthread_create(&thread, NULL, outer, NULL);
	pthread_join(thread, NULL);
	if (fork() == 0)
		die();
	wait(NULL);
	return 0;
}
