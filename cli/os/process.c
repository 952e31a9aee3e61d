/* SPDX-License-Identifier: MIT */
/* What /proc says of processes, and how to fork a helper. */
#include "cli/os/process.h"

#include "cli/util/error.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum {
	STAT_STATE = 0,
	STAT_PARENT = 1,
	STAT_SESSION = 3,
	STAT_START = 19,
	STAT_CPU = 36,
};

bool process_status_read(pid_t pid, struct process_status *status)
{
	return thread_status_read(pid, pid, status);
}

bool thread_status_read(pid_t pid, pid_t tid, struct process_status *status)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", pid, tid);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return false;

	/* The name may hold any character, parentheses too. */
	char *open = strchr(text, '('), *close = strrchr(text, ')');

	if (!open || !close || !close[1])
		return false;
	*close = '\0';
	status->pid = tid;
	g_strlcpy(status->name, open + 1, sizeof(status->name));

	g_auto(GStrv) fields = g_strsplit(close + 2, " ", -1);

	if (g_strv_length(fields) <= STAT_CPU)
		return false;
	status->state = fields[STAT_STATE][0];
	status->parent = strtol(fields[STAT_PARENT], NULL, 10);
	status->session = strtol(fields[STAT_SESSION], NULL, 10);
	status->start_ticks = strtoull(fields[STAT_START], NULL, 10);
	status->cpu = strtol(fields[STAT_CPU], NULL, 10);
	return true;
}

static GArray *list_ids(const char *directory)
{
	GArray *ids = g_array_new(false, false, sizeof(pid_t));
	g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		pid_t id = strtol(name, NULL, 10);

		if (g_ascii_isdigit(name[0]))
			g_array_append_val(ids, id);
	}
	return ids;
}

GArray *process_list(void)
{
	return list_ids("/proc");
}

GArray *thread_children(pid_t pid, pid_t tid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", pid, tid);
	g_autofree char *text = NULL;
	GArray *children = g_array_new(false, false, sizeof(pid_t));
	pid_t child;

	g_file_get_contents(path, &text, NULL, NULL);
	for (char *at = text; at && (child = strtol(at, &at, 10)) > 0;)
		g_array_append_val(children, child);
	return children;
}

GArray *process_threads(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);

	return list_ids(path);
}

char *process_read_file(pid_t pid, const char *name, size_t *length)
{
	g_autoptr(GArray) threads = process_threads(pid);

	for (guint i = 0; i < threads->len; i++) {
		g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", pid,
							g_array_index(threads, pid_t, i), name);
		g_autofree char *text = NULL;

		if (g_file_get_contents(path, &text, length, NULL) && *length > 0)
			return g_steal_pointer(&text);
	}
	return NULL;
}

GArray *process_family(pid_t pid)
{
	GArray *family = g_array_new(false, false, sizeof(pid_t));
	g_autoptr(GArray) pids = process_list();
	g_autofree pid_t *parents = g_new0(pid_t, pids->len);

	for (guint i = 0; i < pids->len; i++) {
		struct process_status status;

		if (g_array_index(pids, pid_t, i) != pid &&
		    process_status_read(g_array_index(pids, pid_t, i), &status))
			parents[i] = status.parent;
	}
	g_array_append_val(family, pid);
	for (guint member = 0; member < family->len; member++)
		for (guint i = 0; i < pids->len; i++)
			if (parents[i] == g_array_index(family, pid_t, member))
				g_array_append_val(family, g_array_index(pids, pid_t, i));
	return family;
}

bool process_is_running(pid_t pid)
{
	struct process_status status;

	return pid > 0 && process_status_read(pid, &status) &&
	       (status.state != 'Z' || process_status_number(pid, "Threads") > 1);
}

long process_status_number(pid_t pid, const char *key)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
	g_autofree char *start = g_strdup_printf("\n%s:\t", key);
	g_autofree char *text = NULL;
	char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, start) : NULL;

	if (!line)
		return -1;
	line[1 + strcspn(line + 1, "\n")] = '\0';
	return strtol(strrchr(line, '\t'), NULL, 10);
}

pid_t process_inner_pid(pid_t pid)
{
	long inner = process_status_number(pid, "NSpid");

	return inner > 0 ? inner : pid;
}

GArray *process_children(pid_t parent)
{
	GArray *children = g_array_new(false, false, sizeof(struct process_status));
	g_autoptr(GArray) pids = process_list();

	for (guint i = 0; i < pids->len; i++) {
		struct process_status status;

		if (process_status_read(g_array_index(pids, pid_t, i), &status) &&
		    status.parent == parent)
			g_array_append_val(children, status);
	}
	return children;
}

pid_t fork_helper(int death_signal)
{
	pid_t parent = getpid(), child = fork();

	if (child != 0)
		return child;
	/* Out of the terminal's reach: Ctrl-C is for the program. */
	setsid();
	prctl(PR_SET_PDEATHSIG, death_signal);
	if (getppid() != parent)
		_exit(STATUS_FAILED);
	return 0;
}

void end_helper(pid_t helper)
{
	if (waitpid(helper, NULL, WNOHANG) != 0)
		return;
	kill(helper, SIGKILL);
	waitpid(helper, NULL, 0);
}

void close_descriptors_from(int first)
{
	g_autoptr(GArray) open = list_ids("/proc/self/fd");

	for (guint i = 0; i < open->len; i++)
		if (g_array_index(open, int, i) >= first)
			close(g_array_index(open, int, i));
}
