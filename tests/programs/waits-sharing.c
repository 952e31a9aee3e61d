/* SPDX-License-Identifier: MIT */
/* A thread waits once on a private condition variable and once on a process-shared one. */
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t private_cond, shared_cond;
static bool signalled;

/* It gets the lock only once the other thread waits. */
static void *wake(void *cond)
{
	pthread_setname_np(pthread_self(), "waker");
	pthread_mutex_lock(&lock);
	signalled = true;
	pthread_cond_signal(cond);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void wait_on(pthread_cond_t *cond, int sharing)
{
	pthread_condattr_t attributes;
	pthread_t waker;

	pthread_condattr_init(&attributes);
	pthread_condattr_setpshared(&attributes, sharing);
	pthread_cond_init(cond, &attributes);
	pthread_mutex_lock(&lock);
	pthread_create(&waker, NULL, wake, cond);
	for (signalled = false; !signalled;)
		pthread_cond_wait(cond, &lock);
	pthread_mutex_unlock(&lock);
	pthread_join(waker, NULL);
}

int main(void)
{
	wait_on(&private_cond, PTHREAD_PROCESS_PRIVATE);
	wait_on(&shared_cond, PTHREAD_PROCESS_SHARED);
	return 0;
}
