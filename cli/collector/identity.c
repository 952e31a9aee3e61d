/* SPDX-License-Identifier: MIT */
/* Asks /proc. A task that it is asked about waits meanwhile, so it is still there. */
#include "cli/collector/identity.h"

#include "cli/os/process.h"

#include <errno.h>
#include <signal.h>

static bool maps_extent(pid_t pid, uint32_t extent)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *wanted =
		g_strdup_printf("rw-s %08zx .*threadline-spool", extent * SPOOL_EXTENT_SIZE);
	g_autofree char *maps = NULL;

	/* A process can hide its maps from its own user. Its number has to do then. */
	return !g_file_get_contents(path, &maps, NULL, NULL) ||
	       g_regex_match_simple(wanted, maps, G_REGEX_RAW, 0);
}

int32_t identity_find_process(uint32_t extent, int32_t own_pid)
{
	g_autoptr(GArray) pids = process_list();

	for (guint i = pids->len; i-- > 0;) {
		pid_t pid = g_array_index(pids, pid_t, i);

		if (pid != own_pid && process_inner_pid(pid) == own_pid && maps_extent(pid, extent))
			return pid;
	}
	return 0;
}

/* The newest comes last, and is most likely the one. */
static int32_t find_among(GArray *ids, int32_t own_id)
{
	for (guint i = ids->len; i-- > 0;)
		if (process_inner_pid(g_array_index(ids, pid_t, i)) == own_id)
			return g_array_index(ids, pid_t, i);
	return 0;
}

int32_t identity_find_relative(int32_t pid, int32_t own_id)
{
	g_autoptr(GArray) threads = process_threads(pid);
	int32_t found = find_among(threads, own_id);

	for (guint i = 0; !found && i < threads->len; i++) {
		g_autoptr(GArray) children = thread_children(pid, g_array_index(threads, pid_t, i));

		found = find_among(children, own_id);
	}
	return found;
}

int32_t identity_find_creator(int32_t parent, int32_t child)
{
	g_autoptr(GArray) threads = process_threads(parent);

	for (guint i = 0; i < threads->len; i++) {
		g_autoptr(GArray) children =
			thread_children(parent, g_array_index(threads, pid_t, i));

		for (guint j = 0; j < children->len; j++)
			if (g_array_index(children, pid_t, j) == child)
				return g_array_index(threads, pid_t, i);
	}
	return 0;
}

static bool is_zombie(int32_t pid)
{
	struct process_status status;

	return process_status_read(pid, &status) && status.state == 'Z';
}

bool process_is_gone(int32_t pid)
{
	return (kill(pid, 0) != 0 && errno == ESRCH) ||
	       (is_zombie(pid) && !process_is_running(pid));
}

bool thread_is_gone(int32_t pid, int32_t tid)
{
	return (tgkill(pid, tid, 0) != 0 && errno == ESRCH) || (tid == pid && is_zombie(pid));
}
