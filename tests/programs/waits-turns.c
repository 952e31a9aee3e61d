/* SPDX-License-Identifier: MIT */
/*
 *   ledger  main() holds it in post() while three "clerk" threads queue, who pass it on there too.
 *   door    lies free for most of the wait of "drowsy", which a signal handler keeps from taking
 * it.
 */
#include "waits-common.h"

#define CLERKS 3

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER, door = PTHREAD_MUTEX_INITIALIZER;
static struct actor clerks[CLERKS];
static int dozing, awake;

static STEP void post(void)
{
	pthread_mutex_lock(&ledger);
	for (int i = 0; i < CLERKS && gettid() == getpid(); i++) {
		start_blocked(&clerks[i], "clerk", post);
		usleep(100000);
	}
	pthread_mutex_unlock(&ledger);
}

static STEP void enter(void)
{
	pthread_mutex_lock(&door);
	pthread_mutex_unlock(&door);
}

static UNTRACED void doze(int signal)
{
	set(&dozing, signal);
	until_set(&awake);
}

static UNTRACED long microseconds(void)
{
	struct timespec now = from_now(CLOCK_MONOTONIC, 0);

	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(void)
{
	struct actor drowsy;

	post();
	for (int i = 0; i < CLERKS; i++)
		reap(&clerks[i]);

	long start_us = microseconds();

	signal(SIGUSR1, doze);
	pthread_mutex_lock(&door);
	start_blocked(&drowsy, "drowsy", enter);
	pthread_kill(drowsy.handle, SIGUSR1);
	until_set(&dozing);
	pthread_mutex_unlock(&door);
	usleep((useconds_t) (2 * (microseconds() - start_us)));
	set(&awake, 1);
	reap(&drowsy);
	return 0;
}
