/* SPDX-License-Identifier: MIT */
/* A thread makes its muted calls and rests for good. Much later, another fills a flight recorder.
 */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static sem_t counted;

static void tiny(void)
{
}

static void busy(void)
{
}

static void call_tiny(void)
{
	for (int i = 0; i < 100000; i++)
		tiny();
}

static void *count_and_rest(void *unused)
{
	pthread_setname_np(pthread_self(), "resting");
	call_tiny();
	sem_post(&counted);
	pause();
	return unused;
}

int main(void)
{
	pthread_t thread;

	/* This mutes it, so that none of the other thread's calls is timed. */
	call_tiny();
	sem_init(&counted, 0, 0);
	if (pthread_create(&thread, NULL, count_and_rest, NULL) != 0)
		return 1;
	sem_wait(&counted);
	/* The collector takes the counts once a second. */
	sleep(2);
	/* Names share their rings with the counts, and calls move the collector from ring to ring.
	 */
	for (int i = 0; i < 200000; i++) {
		pthread_setname_np(pthread_self(), i % 2 ? "one long name" : "and another one");
		busy();
	}
	/* At an exit, the library would send all counts once more. */
	return raise(SIGKILL);
}
