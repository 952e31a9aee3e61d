/* SPDX-License-Identifier: MIT */
/* Small things that session control needs from the system: time limits, /proc, directory trees. */
#include "cli/session/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* Short against anything that a user notices, long against one request to a daemon. */
#define POLL_STEP_US 2000

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum {
	STAT_STATE = 0,
	STAT_PARENT = 1,
	STAT_SESSION = 3,
	STAT_CPU = 36,
};

int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

int64_t deadline_in(int milliseconds)
{
	return monotonic_ns() + milliseconds * NS_PER_MS;
}

int milliseconds_until(int64_t deadline)
{
	int64_t left = deadline - monotonic_ns();

	return left <= 0 ? 0 : MIN((left - 1) / NS_PER_MS + 1, G_MAXINT);
}

bool pause_before(int64_t deadline)
{
	if (monotonic_ns() >= deadline)
		return false;
	g_usleep(POLL_STEP_US);
	return true;
}

char *read_first_line(const char *path)
{
	char *text;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	text[strcspn(text, "\n")] = '\0';
	return text;
}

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

GArray *process_threads(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);

	return list_ids(path);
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
	g_autoptr(GArray) pids = list_ids("/proc");

	for (guint i = 0; i < pids->len; i++) {
		struct process_status status;

		if (process_status_read(g_array_index(pids, pid_t, i), &status) &&
		    status.parent == parent)
			g_array_append_val(children, status);
	}
	return children;
}

void walk_files(const char *directory, void (*visit)(const char *path, void *data), void *data)
{
	g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		struct stat status;

		if (lstat(path, &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode))
			walk_files(path, visit, data);
		else if (S_ISREG(status.st_mode))
			visit(path, data);
	}
}

static void add_size(const char *path, void *total)
{
	struct stat status;

	if (stat(path, &status) == 0)
		*(uint64_t *) total += status.st_size;
}

uint64_t tree_size(const char *directory)
{
	uint64_t total = 0;

	walk_files(directory, add_size, &total);
	return total;
}

uint64_t shared_memory_free(void)
{
	struct statvfs shm;

	if (statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0)
		return UINT64_MAX;
	return (uint64_t) shm.f_bavail * shm.f_frsize;
}

char *find_installed(const char *relative_path)
{
	g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);

	if (!executable)
		return NULL;

	g_autofree char *bin = g_path_get_dirname(executable);
	g_autofree char *prefix = g_path_get_dirname(bin);
	g_autofree char *path = g_build_filename(prefix, relative_path, NULL);

	return access(path, F_OK) == 0 ? g_steal_pointer(&path) : NULL;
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

void close_descriptors_from(int first)
{
	g_autoptr(GArray) open = list_ids("/proc/self/fd");

	for (guint i = 0; i < open->len; i++)
		if (g_array_index(open, int, i) >= first)
			close(g_array_index(open, int, i));
}

void close_descriptor(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static int open_socket(const char *path, int type, bool listening)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct sockaddr *generic = (const struct sockaddr *) &address;

	if (g_strlcpy(address.sun_path, path, sizeof(address.sun_path)) >=
	    sizeof(address.sun_path)) {
		errno = ENAMETOOLONG;
		return -1;
	}

	int fd = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -1;
	if (listening ? bind(fd, generic, sizeof(address)) != 0 || listen(fd, SOMAXCONN) != 0
		      : connect(fd, generic, sizeof(address)) != 0)
		close_descriptor(&fd);
	return fd;
}

int socket_listen(const char *path, int type)
{
	return open_socket(path, type, true);
}

int socket_connect(const char *path, int type)
{
	return open_socket(path, type, false);
}

ssize_t socket_receive(int fd, void *buffer, size_t size, int limit_ms)
{
	poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, limit_ms);
	return recv(fd, buffer, size, MSG_DONTWAIT);
}
