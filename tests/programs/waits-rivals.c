/* SPDX-License-Identifier: MIT */
/*
 * Wake-ups whose sender cannot be told, beside some whose sender can.
 *
 * `contested`  two threads wait; "first" and "second" each signal once before either waiter has
 *              the mutex back. Nothing says which signal reached which.
 * `in_turn`    the same, but the first waiter is back before the second signal.
 * `single`     one thread waits and both signal: only the first signal can have reached it.
 * `big_lock`   main holds it and waits on a condition, which lets "taker" in.
 */
#include "waits-common.h"

pthread_mutex_t guard, big_lock;
pthread_cond_t contested, in_turn, single, taken;

static pthread_cond_t *cond;
static int returned;

static void await(void)
{
	pthread_mutex_lock(&guard);
	pthread_cond_wait(cond, &guard);
	pthread_mutex_unlock(&guard);
	set(&returned, 1);
}

static void notify(void)
{
	pthread_cond_signal(cond);
}

static void run_to_end(const char *name)
{
	struct actor actor;

	start(&actor, name, notify);
	reap(&actor);
}

static void scene(pthread_cond_t *which, int count)
{
	struct actor waiters[2];

	cond = which;
	set(&returned, 0);
	for (int i = 0; i < count; i++)
		start_blocked(&waiters[i], "waiter", await);
	if (which != &in_turn)
		pthread_mutex_lock(&guard);
	run_to_end("first");
	if (which == &in_turn)
		until_set(&returned);
	run_to_end("second");
	if (which != &in_turn)
		pthread_mutex_unlock(&guard);
	for (int i = 0; i < count; i++)
		reap(&waiters[i]);
}

static void take(void)
{
	pthread_mutex_lock(&big_lock);
	usleep(HOLD_US);
	pthread_cond_signal(&taken);
	pthread_mutex_unlock(&big_lock);
}

static STEP void lend(void)
{
	CHECK(pthread_cond_wait(&taken, &big_lock) == 0);
}

int main(void)
{
	struct actor taker;

	scene(&contested, 2);
	scene(&in_turn, 2);
	scene(&single, 1);
	pthread_mutex_lock(&big_lock);
	start_blocked(&taker, "taker", take);
	lend();
	reap(&taker);
	return 0;
}
