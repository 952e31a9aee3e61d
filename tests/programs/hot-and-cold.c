/* SPDX-License-Identifier: MIT */
/*
 * usage: hot-and-cold [fork|exec|signals|wait]. Two threads each make the calls that work() lists.
 * With "fork" a child does so too, and with "exec" the next image. With "signals" a handler calls
 * tiny() as well, and the total is printed. With "wait" it prints its pid, and works at each
 * SIGUSR1.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define MANY 1000000

static long handled;

static void tiny(void)
{
}

static void rare(void)
{
}

/* Hot and tiny, with a rare call inside. */
static void middle(int round)
{
	if (round % (MANY / 10) == 0)
		rare();
}

static void slow(void)
{
	usleep(1);
}

static int fib(int n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void jumper(jmp_buf landing, int round)
{
	if (round % 100000 == 0)
		longjmp(landing, 1);
}

static void *work(void *unused)
{
	jmp_buf landing;

	for (int i = 0; i < MANY; i++) {
		tiny();
		middle(i);
	}
	for (int i = 0; i < 2500; i++)
		slow();
	fib(27); /* 635,621 calls */
	for (volatile int i = 0; i < MANY; i++)
		if (!setjmp(landing))
			jumper(landing, i);
	return unused;
}

static void work_twice(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, NULL) != 0)
		abort();
	pthread_join(thread, NULL);
	work(NULL);
}

__attribute__((no_instrument_function)) static void on_alarm(int signal_number)
{
	(void) signal_number;
	tiny();
	__atomic_fetch_add(&handled, 1, __ATOMIC_RELAXED);
}

static void serve(void)
{
	sigset_t go;
	int signal_number;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (sigwait(&go, &signal_number) == 0) {
		work_twice();
		dprintf(STDERR_FILENO, "server: done\n");
	}
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";

	if (strcmp(how, "wait") == 0)
		serve();
	if (strcmp(how, "signals") == 0) {
		signal(SIGALRM, on_alarm);
		setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	}
	work_twice();
	if (strcmp(how, "signals") == 0) {
		signal(SIGALRM, SIG_IGN);
		printf("%ld\n", 2 * MANY + handled);
	}
	if (strcmp(how, "exec") == 0)
		execl(argv[0], argv[0], NULL);
	if (strcmp(how, "fork") == 0 && fork() == 0)
		work_twice();
	wait(NULL);
	return 0;
}
