/* SPDX-License-Identifier: MIT */
/* Instrumented handlers under a 100 us timer. usage: signals plain|alternate|carved|jump */
#include "truth.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#define SIGNALS 1500

static volatile sig_atomic_t handled;
static int jumps;
static sigjmp_buf target;

/* These two state no truth, so that nearly all the time is spent in the hooks. */
NOINLINE static void tiny(void)
{
	__asm__ volatile("");
}

NOINLINE static void busy(void)
{
	tiny();
}

UNTRACED static void set_timer(long microseconds)
{
	struct itimerval timer = { { 0, microseconds }, { 0, microseconds } };

	setitimer(ITIMER_REAL, &timer, NULL);
}

static void handler(int signal)
{
	ENTER(&anywhere);
	(void) signal;
	leaf(&here);
	if (++handled == SIGNALS)
		set_timer(0);
	if (jumps && handled % 3 == 0)
		siglongjmp(target, 1);
	LEAVE();
}

NOINLINE static long spin(const struct at *from)
{
	ENTER(from);
	static long calls;

	if (!jumps || !sigsetjmp(target, 1))
		set_timer(100);
	for (; handled < SIGNALS; calls++)
		busy();
	signal(SIGALRM, SIG_IGN);
	big_leaf(&here);
	LEAVE();
	return calls;
}

int main(int argc, char **argv)
{
	ENTER(NULL);
	char carved[1 << 16];
	stack_t stack = { .ss_sp = carved, .ss_size = sizeof(carved) };
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };

	REQUIRE(argc == 2);
	jumps = strstr(argv[1], "jump") != NULL;
	if (strstr(argv[1], "alternate"))
		stack.ss_sp = malloc(stack.ss_size);
	if (!strstr(argv[1], "plain"))
		REQUIRE(sigaltstack(&stack, NULL) == 0);
	sigaction(SIGALRM, &action, NULL);

	long calls = spin(&here);
	FILE *file = fopen("calls.txt", "w");

	REQUIRE(file && fprintf(file, "%ld\n", calls) > 0 && fclose(file) == 0);
	LEAVE();
	return 0;
}
