/* SPDX-License-Identifier: MIT */
/*
 * Prints its pid. At each SIGUSR1 it runs argv[1] threads, one after another, and says so. Each
 * makes STEPS calls of step().
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STEPS 10

static void step(void)
{
}

static void *job(void *unused)
{
	for (int i = 0; i < STEPS; i++)
		step();
	return unused;
}

int main(int argc, char **argv)
{
	sigset_t go;
	int signal_number;
	pthread_t thread;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (argc == 2 && sigwait(&go, &signal_number) == 0) {
		for (int i = atoi(argv[1]); i > 0; i--)
			if (pthread_create(&thread, NULL, job, NULL) || pthread_join(thread, NULL))
				abort();
		dprintf(STDERR_FILENO, "server: done\n");
	}
	return 1;
}
