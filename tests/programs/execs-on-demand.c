/* SPDX-License-Identifier: MIT */
/*
 * Prints its pid. At each SIGUSR1 it forks a child, waits for it, and says so. The child executes
 * this program again and again, and each of its IMAGES makes STEPS calls of step().
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define IMAGES 5
#define STEPS 1000

static void step(void)
{
}

static void run_image(char *self, int left)
{
	char next[16];

	for (int i = 0; i < STEPS; i++)
		step();
	if (left == 1)
		exit(0);
	snprintf(next, sizeof(next), "%d", left - 1);
	execl(self, self, next, NULL);
	abort();
}

int main(int argc, char **argv)
{
	sigset_t go;
	int signal_number;

	if (argc > 1)
		run_image(argv[0], atoi(argv[1]));
	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (sigwait(&go, &signal_number) == 0) {
		if (fork() == 0)
			run_image(argv[0], IMAGES);
		wait(NULL);
		dprintf(STDERR_FILENO, "server: done\n");
	}
	return 1;
}
