/* SPDX-License-Identifier: MIT */
/*
 * Calls tick() 1,000 times in each of three threads of two processes, and nap() once, for 50 ms.
 * It asks the kernel itself for that. With SHIFTED, it has a clock_gettime() of its own.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef SHIFTED
int clock_gettime(clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){ SHIFTED + clock, 0 };
	return 0;
}
#endif

static void tick(void)
{
}

static void *ticks(void *unused)
{
	for (int i = 0; i < 1000; i++)
		tick();
	return unused;
}

static void nap(void)
{
	syscall(SYS_ppoll, NULL, 0, &(struct timespec){ 0, 50000000 }, NULL, 0);
}

int main(void)
{
	struct timespec now;
	pthread_t thread;

	pthread_create(&thread, NULL, ticks, NULL);
	pthread_join(thread, NULL);
	if (fork() == 0)
		return ticks(NULL) != NULL;
	wait(NULL);
	ticks(NULL);
	nap();
	clock_gettime(CLOCK_REALTIME, &now);
	printf("%d\n", gmtime(&now.tv_sec)->tm_year + 1900);
}
