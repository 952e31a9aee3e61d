/* SPDX-License-Identifier: MIT */
/* Learns from /proc whether a running process can be traced, and through which daemon. */
#include "cli/session/lttng/target.h"

#include "cli/os/deadline.h"
#include "cli/os/process.h"
#include "cli/session/lttng/control.h"
#include "cli/session/plan/lttng-version.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

/* After `threadline run PROGRAM &`, the pid is known a moment before the library is loaded. */
#define LOADING_LIMIT_MS 300

bool parse_pid(const char *text, pid_t *pid, GError **error)
{
	gint64 number;

	if (!g_ascii_string_to_signed(text, 10, 1, G_MAXINT32, &number, NULL))
		return fail_usage(error, "--pid needs the id of one process, not '%s'", text);
	*pid = number;
	return true;
}

static bool has_library(const char *maps)
{
	return maps &&
	       (strstr(maps, "/libthreadline.so") || strstr(maps, "/libthreadline-bare.so"));
}

static bool is_spooled(const char *maps)
{
	return strstr(maps, "threadline-spool") || strstr(maps, "/libthreadline-bare.so");
}

bool target_takes_sessions(pid_t pid)
{
	size_t length;
	g_autofree char *maps = process_read_file(pid, "maps", &length);

	return has_library(maps) && !is_spooled(maps);
}

bool target_was_spooled(pid_t pid)
{
	size_t length;
	g_autofree char *maps = process_read_file(pid, "maps", &length);

	return maps && is_spooled(maps);
}

static char *find_home(pid_t pid)
{
	size_t length = 0;
	g_autofree char *environment = process_read_file(pid, "environ", &length);
	const char *home = NULL;

	for (size_t at = 0; environment && at < length; at += strlen(environment + at) + 1) {
		const char *item = environment + at;

		if (g_str_has_prefix(item, "LTTNG_HOME=") ||
		    (!home && g_str_has_prefix(item, "HOME=")))
			home = strchr(item, '=') + 1;
	}
	/* Servers overwrite their environment to change what ps(1) shows: guess that it was ours.
	 */
	if (!home)
		home = daemon_default_home();

	g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
	g_autofree char *directory = g_file_read_link(link, NULL);

	return g_canonicalize_filename(home, directory && *directory == '/' ? directory : NULL);
}

static bool check_application_path(pid_t pid, GError **error)
{
	size_t length = 0;
	g_autofree char *environment =
		LTTNG_HAS_PATH_VARIABLES ? process_read_file(pid, "environ", &length) : NULL;

	for (size_t at = 0; environment && at < length; at += strlen(environment + at) + 1)
		if (g_str_has_prefix(environment + at, APPLICATION_PATH_VARIABLE "="))
			return fail(error,
				    "process %d has " APPLICATION_PATH_VARIABLE
				    " set, and registers only with the session daemon there; start "
				    "it without that, or record it with lttng(1)",
				    pid);
	return true;
}

static bool check_owner(pid_t pid, GError **error)
{
	long owner = process_status_number(pid, "Uid");

	if (getuid() == 0 || owner == getuid())
		return true;

	const struct passwd *user = getpwuid(owner);

	return fail(error,
		    "process %d belongs to another user (%s); run threadline as that user, "
		    "or as root",
		    pid, user ? user->pw_name : "unknown");
}

/* A recorder or a supervisor is often the process that people know of. Returns 0 for none. */
static pid_t child_with_library(pid_t parent)
{
	g_autoptr(GArray) children = process_children(parent);

	for (guint i = 0; i < children->len; i++) {
		pid_t child = g_array_index(children, struct process_status, i).pid;
		size_t length;
		g_autofree char *maps = process_read_file(child, "maps", &length);

		if (has_library(maps))
			return child;
	}
	return 0;
}

static bool fail_without_library(pid_t pid, const char *name, GError **error)
{
	pid_t child = child_with_library(pid);
	g_autofree char *hint =
		child ? g_strdup_printf(". Its child has the library: try --pid %d", child)
		      : g_strdup("");

	return fail(
		error,
		"process %d (%s) has not loaded libthreadline.so; start it with "
		"'threadline run PROGRAM', or link it with -lthreadline. Without it, only "
		"'record --sample', with no --waits or other events, and 'stacks --unwind' work%s",
		pid, name, hint);
}

static bool check_library(struct target *target, const char *name, GError **error)
{
	int64_t deadline = deadline_in(LOADING_LIMIT_MS);
	bool readable;

	do {
		size_t length;
		g_autofree char *maps = process_read_file(target->pid, "maps", &length);

		readable = maps != NULL;
		if (has_library(maps)) {
			target->is_spooled = is_spooled(maps);
			target->has_waits = strstr(maps, "/libthreadline-waits.so");
			return true;
		}
	} while (pause_before(deadline));
	target->has_waits = true;
	/* A process may hide its maps from its own user. Its registration will tell. */
	return (!readable && process_is_running(target->pid)) ||
	       fail_without_library(target->pid, name, error);
}

bool target_find(struct target *target, pid_t pid, GError **error)
{
	*target = (struct target){ .pid = process_status_number(pid, "Tgid") };
	if (!process_is_running(target->pid))
		return fail(error, "there is no running process %d", pid);
	return check_owner(target->pid, error);
}

bool target_init(struct target *target, pid_t pid, GError **error)
{
	struct process_status status;

	if (!target_find(target, pid, error))
		return false;
	if (!process_status_read(target->pid, &status))
		return fail(error, "there is no running process %d", pid);
	if (!check_library(target, status.name, error))
		return false;
	if (!target->is_spooled && !check_application_path(target->pid, error))
		return false;
	if (status.state == 'T' || status.state == 't')
		return fail(error,
			    "process %d is stopped and cannot answer; let it go on with "
			    "'kill -CONT %d', or in its debugger",
			    target->pid, target->pid);
	target->inner_pid = process_inner_pid(target->pid);
	target->home = getuid() == 0 ? g_strdup(daemon_default_home()) : find_home(target->pid);
	return true;
}

bool target_connect(const struct target *target, struct daemon *daemon, GError **error)
{
	return daemon_use_shared(daemon, target->home, target->pid, error) &&
	       control_await(daemon, target->inner_pid, error);
}

void target_deinit(struct target *target)
{
	g_clear_pointer(&target->home, g_free);
}
