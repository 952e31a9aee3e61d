/* SPDX-License-Identifier: MIT */
/* usage: death _exit|exit|abort|segv|overflow|kill. Dies deep in a stack, after many calls. */
#include "truth.h"

#include <pthread.h>
#include <signal.h>

static pthread_barrier_t parked;
static volatile int always = 1;

/* How many calls began is in the file, whenever the process dies. */
NOINLINE static void recurse(volatile long *calls)
{
	FRAME(200);
	++*calls;
	if (always)
		recurse(calls);
	frame[1] = 0;
}

NOINLINE static void die(const struct at *from, const char *how)
{
	ENTER(from);
	leaf(&here);
	if (strcmp(how, "_exit") == 0)
		_exit(4);
	if (strcmp(how, "exit") == 0)
		exit(6);
	if (strcmp(how, "abort") == 0)
		abort();
	if (strcmp(how, "segv") == 0)
		*(volatile int *) (intptr_t) always = 0;
	if (strcmp(how, "overflow") == 0) {
		int fd = open("calls.bin", O_RDWR | O_CREAT | O_TRUNC, 0600);

		REQUIRE(ftruncate(fd, sizeof(long)) == 0);
		recurse(mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
	}
	raise(SIGKILL);
}

NOINLINE static void park(const struct at *from)
{
	ENTER(from);
	leaf(&here);
	pthread_barrier_wait(&parked);
	pause();
}

static void *sleeper(void *creator)
{
	BORN(*(pid_t *) creator);
	ENTER(NULL);
	park(&here);
	return NULL;
}

NOINLINE static void tiny(void)
{
	__asm__ volatile("");
}

UNTRACED static void *spinner(void *unused)
{
	while (always)
		tiny();
	return unused;
}

int main(int argc, char **argv)
{
	ENTER(NULL);
	pid_t tid = gettid();
	pthread_t thread;

	REQUIRE(argc == 2);
	pthread_barrier_init(&parked, NULL, 2);
	pthread_create(&thread, NULL, sleeper, &tid);
	pthread_barrier_wait(&parked);
	/* An orderly exit must also cope with a thread that is in mid-call. */
	if (strstr(argv[1], "exit"))
		pthread_create(&thread, NULL, spinner, NULL);
	for (int i = 0; i < 5000; i++)
		leaf(&here);
	die(&here, argv[1]);
	return 0;
}
