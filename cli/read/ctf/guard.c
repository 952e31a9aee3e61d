/* SPDX-License-Identifier: MIT */
/* Numbers the steps of parsing, and ends the parsing process when one runs away. */
#include "cli/read/ctf/guard.h"

#include "cli/util/output.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

/* Ticks count CPU time, so a slow disk or a slow reader does not use them up. */
#define TICK_US 20000
/* The longest step on a sound trace indexes it, which takes about a second per million packets. */
#define STEP_MAX_TICKS (20 * 1000000 / TICK_US)
/*
 * A step on a sound trace builds 15 events; a flipped bit in a sequence's length asks for
 * gigabytes.
 */
#define STEP_MAX_GROWTH_KIB (192L * 1024)

/* Time for an orphan to find its pipe closed, and to remove its temporary files. */
#define ORPHAN_SECONDS 2

static struct guard *watched;
static pid_t reader_pid;

static void on_tick(int signal_number G_GNUC_UNUSED)
{
	static uint64_t step;
	static long ticks, start_kib;
	int saved_errno = errno;
	struct rusage usage;

	watched->ticks++;
	getrusage(RUSAGE_SELF, &usage);
	if (!watched->in_step || watched->step != step) {
		step = watched->step;
		ticks = 0;
		start_kib = usage.ru_maxrss;
	} else if (++ticks > STEP_MAX_TICKS || usage.ru_maxrss - start_kib > STEP_MAX_GROWTH_KIB) {
		_exit(EXIT_FAILURE);
	}
	errno = saved_errno;
}

/* The signal also comes when only the thread that forked has ended. */
static void on_parent_death(int signal_number G_GNUC_UNUSED)
{
	if (getppid() != reader_pid)
		alarm(ORPHAN_SECONDS);
}

void guard_watch(struct guard *guard, pid_t reader)
{
	struct sigaction orphaned = { .sa_handler = on_parent_death, .sa_flags = SA_RESTART };
	struct sigaction action = { .sa_handler = on_tick, .sa_flags = SA_RESTART };
	struct itimerval timer = { { 0, TICK_US }, { 0, TICK_US } };

	watched = guard;
	guard->step = 0;
	guard->in_step = false;
	sigaction(SIGPROF, &action, NULL);
	setitimer(ITIMER_PROF, &timer, NULL);
	reader_pid = reader;
	sigaction(SIGUSR1, &orphaned, NULL);
	prctl(PR_SET_PDEATHSIG, SIGUSR1);
	on_parent_death(SIGUSR1);
}

/* Seconds are counted one by one, so that time spent stopped by job control is not. */
bool guard_wait(const struct guard *guard, int fd)
{
	for (int idle = 0; idle < GUARD_STALL_SECONDS;) {
		uint64_t ticks = guard->ticks;

		if (TEMP_FAILURE_RETRY(
			    poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 1000)))
			return true;
		idle = guard->ticks == ticks ? idle + 1 : 0;
	}
	return false;
}

bool guard_enter(void)
{
	watched->step++;
	for (unsigned int i = 0; i < watched->restarts; i++)
		if (watched->fatal_steps[i] == watched->step)
			return false;
	watched->in_step = true;
	return true;
}

void guard_leave(void)
{
	watched->in_step = false;
}

const char *guard_scratch(void)
{
	if (!watched->scratch[0]) {
		g_autofree char *path = g_dir_make_tmp("threadline-XXXXXX", NULL);

		if (!path)
			return NULL;
		g_strlcpy(watched->scratch, path, sizeof(watched->scratch));
	}
	return watched->scratch;
}

void guard_abandon(void)
{
	if (watched->scratch[0])
		remove_tree(watched->scratch, NULL);
	_exit(EXIT_SUCCESS);
}
