/* SPDX-License-Identifier: MIT */
/*
 * usage: host ACT. Does something that a tracer's threads, descriptors or locks would get in the
 * way of. Every act makes CALLS calls of step() at each of the places that its comment names.
 */
#include "common.h"

#include <dirent.h>
#include <sched.h>
#include <signal.h>
#include <sys/time.h>

#define CALLS 10000
#define HANDLER_FORKS 50
#define ALARM_US 500
#define RACERS 4

UNTRACED static void list(const char *path)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort);

	REQUIRE(count >= 0);
	for (int i = 0; i < count; i++) {
		if (strstr(path, "fd"))
			dprintf(STDOUT_FILENO, "%s ", entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	dprintf(STDOUT_FILENO, "%s has %d\n", path, count - 2);
}

/* In the parent and in a child. Each then prints its descriptors and counts its threads. */
static void take_stock(void)
{
	pid_t child = must_fork();

	if (child)
		reap(child);
	make_steps(CALLS);
	list("/proc/self/fd");
	list("/proc/self/task");
}

/* Before and after, and in a child. The kernel refuses this to a process with two threads. */
static void enter_user_namespace(void)
{
	make_steps(CALLS);
	REQUIRE(unshare(CLONE_NEWUSER) == 0);

	pid_t child = must_fork();

	make_steps(CALLS);
	if (child)
		reap(child);
}

/* In the parent, a child and a grandchild, all in an empty directory. */
static void enter_jail(void)
{
	REQUIRE(getuid() == 0 || unshare(CLONE_NEWUSER) == 0);
	REQUIRE(chroot("jail") == 0 && chdir("/") == 0);
	for (int generation = 0; generation < 2; generation++) {
		pid_t child = must_fork();

		if (child) {
			reap(child);
			break;
		}
	}
	make_steps(CALLS);
}

static volatile sig_atomic_t forks, is_child;

TRACED static void spin(void)
{
}

static void fork_at_alarm(int signal)
{
	(void) signal;
	if (must_fork() == 0)
		is_child = true;
	else
		forks++;
}

/*
 * In each child, once it has returned from the handler to what was interrupted: most often a hook.
 * The parent prints how often it has called spin().
 */
static void fork_in_handler(void)
{
	const struct itimerval once = { .it_value.tv_usec = ALARM_US };
	long spins = 0;

	signal(SIGALRM, fork_at_alarm);
	for (int i = 0; i < HANDLER_FORKS; i++) {
		setitimer(ITIMER_REAL, &once, NULL);
		for (; forks == i && !is_child; spins++)
			spin();
		if (is_child) {
			make_steps(CALLS);
			return;
		}
		reap(-1);
	}
	printf("%ld\n", spins);
}

static void *race(void *counter)
{
	make_steps(CALLS);
	if (counter)
		++*(volatile long *) counter;
	return NULL;
}

/* In each of RACERS threads, which add to COUNTER with no lock, unless it is NULL. */
static void run_racers(long *counter)
{
	pthread_t threads[RACERS];

	for (int i = 0; i < RACERS; i++)
		REQUIRE(pthread_create(&threads[i], NULL, race, counter) == 0);
	for (int i = 0; i < RACERS; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	static long counter;

	REQUIRE(argc == 2);
	if (strcmp(argv[1], "stock") == 0)
		take_stock();
	else if (strcmp(argv[1], "unshare") == 0)
		enter_user_namespace();
	else if (strcmp(argv[1], "chroot") == 0)
		enter_jail();
	else if (strcmp(argv[1], "handler") == 0)
		fork_in_handler();
	else
		run_racers(strcmp(argv[1], "race") == 0 ? &counter : NULL);
	return 0;
}
