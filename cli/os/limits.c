/* SPDX-License-Identifier: MIT */
/* Reads the limits, and counts what the kernel counts against them. */
#include "cli/os/limits.h"

#include "cli/os/process.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* LTTng's two daemons, the collector and the recorder's helpers have some 30 between them. */
#define TASKS_NEEDED 40

uint64_t file_size_limit(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
		       ? limit.rlim_cur
		       : UINT64_MAX;
}

static long count_own_tasks(void)
{
	g_autoptr(GArray) pids = process_list();
	long count = 0;

	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);

		if (process_status_number(pid, "Uid") == getuid())
			count += MAX(process_status_number(pid, "Threads"), 0);
	}
	return count;
}

static bool is_short_of_tasks(struct rlimit *limit)
{
	struct sysinfo machine;

	if (getuid() == 0 || getrlimit(RLIMIT_NPROC, limit) != 0 ||
	    limit->rlim_cur == RLIM_INFINITY)
		return false;
	/* The count for the whole machine nearly always saves reading /proc. */
	return (sysinfo(&machine) != 0 ||
		(rlim_t) machine.procs + TASKS_NEEDED > limit->rlim_cur) &&
	       (rlim_t) count_own_tasks() + TASKS_NEEDED > limit->rlim_cur;
}

bool check_task_limit(GError **error)
{
	struct rlimit limit;

	return !is_short_of_tasks(&limit) || fail(error, "LTTng was not started");
}

void blame_task_limit(GError **error)
{
	struct rlimit limit;

	if (!is_short_of_tasks(&limit))
		return;
	g_prefix_error(
		error,
		"'ulimit -u' allows you %ju processes and threads, and a recording needs about %d more than you have; raise it: ",
		(uintmax_t) limit.rlim_cur, TASKS_NEEDED);
}
