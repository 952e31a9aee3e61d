/* SPDX-License-Identifier: MIT */
/* Every way to start a process, each from a thread of its own while another is busy. */
#include "truth.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>

enum way {
	FORK,
	RAW_FORK,
	VFORK,
	VFORK_EXEC,
	FORK_EXEC,
	EMPTY_EXEC,
	SPAWN,
	SYSTEM,
	POPEN,
	WAYS
};

static char *program;
static pid_t main_tid;
static volatile int done;
static __thread const struct at *forking_at;

static void at_fork(void)
{
	ENTER(forking_at);
	LEAVE();
}

NOINLINE static void become(const struct at *from, char **argv, char **envp)
{
	ENTER(from);
	execve("/nonexistent", argv, envp);
	REQUIRE(errno == ENOENT);
	leaf(&here);
	execve(program, argv, envp);
	_exit(98);
}

NOINLINE static int start(const struct at *from, enum way way)
{
	ENTER(from);
	char creator[16], command[4200];
	char *argv[] = { program, creator, NULL }, *empty[] = { NULL };
	pid_t me = gettid(), child;
	int status = 0;

	forking_at = &here;
	sprintf(creator, "%d", me);
	sprintf(command, "exec %s %d", program, me);
	if (way == SYSTEM) {
		status = system(command);
	} else if (way == POPEN) {
		status = pclose(popen(command, "w"));
	} else {
		if (way == SPAWN)
			REQUIRE(posix_spawn(&child, program, NULL, NULL, argv, empty) == 0);
		else if (way == VFORK || way == VFORK_EXEC)
			child = vfork(); /* NOLINT: it is what is being tested */
		else
			child = way == RAW_FORK ? _Fork() : fork();
		if (child == 0) {
			BORN(me); /* NOLINT */
			leaf(&here);
			if (way == FORK || way == RAW_FORK || way == VFORK)
				_exit(7);
			become(&here, argv, way == EMPTY_EXEC ? empty : environ);
		}
		waitpid(child, &status, 0);
	}
	leaf(&here);
	LEAVE();
	return WEXITSTATUS(status);
}

static void *starter(void *way)
{
	BORN(main_tid);
	ENTER(NULL);
	leaf(&here);
	printf("way %d: status %d\n", *(int *) way, start(&here, *(enum way *) way));
	fflush(stdout);
	LEAVE();
	return NULL;
}

static void *bystander(void *unused)
{
	BORN(main_tid);
	ENTER(NULL);
	for (; !done; usleep(100))
		leaf(&here);
	LEAVE();
	return unused;
}

static int be_child(const struct at *from, pid_t creator)
{
	BORN(creator);
	ENTER(from);
	/* What the tracer added to an empty environment must be gone again. */
	printf("environment is empty: %d\n", environ[0] == NULL);
	LEAVE();
	return 5;
}

int main(int argc, char **argv)
{
	ENTER(NULL);
	pthread_t busy, thread;

	if (argc == 2) {
		int status = be_child(&here, atoi(argv[1]));

		LEAVE();
		return status;
	}
	program = argv[0];
	main_tid = gettid();
	pthread_atfork(at_fork, at_fork, at_fork);
	pthread_create(&busy, NULL, bystander, NULL);
	for (enum way way = 0; way < WAYS; way++) {
		if (way == RAW_FORK && !getenv("WITH_RAW_FORK"))
			continue;
		pthread_create(&thread, NULL, starter, &way);
		pthread_join(thread, NULL);
	}
	done = 1;
	pthread_join(busy, NULL);
	clearenv();
	printf("system with no environment: %d\n", start(&here, SYSTEM));
	LEAVE();
	return 0;
}
