/* SPDX-License-Identifier: MIT */
/*
 * Prints its pid. At each SIGUSR1 it starts descendants in four ways, waits for them all, and says
 * so. Each makes STEPS calls of a function of its own.
 */
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEPS 1000

static void in_child(void)
{
}

static void in_daemon(void)
{
}

static void in_spawned(void)
{
}

static void in_grandchild(void)
{
}

static void repeat(void (*step)(void))
{
	for (int i = 0; i < STEPS; i++)
		step();
}

static void start_family(char *self)
{
	int alive[2];
	pid_t spawned;
	char byte;

	if (pipe(alive) != 0)
		abort();
	if (fork() == 0) {
		repeat(in_child);
		/* The child's child outlives it. */
		if (fork() == 0)
			repeat(in_daemon);
		exit(0);
	}
	if (posix_spawn(&spawned, self, NULL, NULL, (char *[]){ self, "spawned", NULL }, environ))
		abort();
	close(alive[1]);
	while (read(alive[0], &byte, 1) > 0 || wait(NULL) > 0)
		continue;
	close(alive[0]);
}

int main(int argc, char **argv)
{
	sigset_t go;
	int signal_number;

	if (argc > 1) {
		repeat(in_spawned);
		if (fork() == 0)
			repeat(in_grandchild);
		wait(NULL);
		return 0;
	}
	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (sigwait(&go, &signal_number) == 0) {
		start_family(argv[0]);
		dprintf(STDERR_FILENO, "server: done\n");
	}
	return 1;
}
