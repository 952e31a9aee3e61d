/* SPDX-License-Identifier: MIT */
/* Starts and ends session daemons, and runs requests to them under a time limit. */
#include "cli/session/lttng/daemon.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/home.h"
#include "cli/os/process.h"
#include "cli/session/lttng/isolation.h"
#include "cli/session/plan/environment.h"
#include "cli/util/nanoseconds.h"

#include <errno.h>
#include <fcntl.h>
#include <lttng/lttng.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* It takes some 20 ms; loading the kernel modules on a slow machine takes many seconds. */
#define START_LIMIT_MS 60000
#define EXIT_LIMIT_MS 5000
#define ANSWER_LIMIT_MS 5000
/* It was told to end when its recorder died, and may be finishing the trace. */
#define ORPHAN_LIMIT_MS 2000
#define PID_FILE "lttng-sessiond.pid"
#define LOG_FILE "daemon.log"
/* No group can have this name, so liblttng-ctl does not prefer root's daemon to ours. */
#define NO_GROUP ":"

const char *daemon_default_home(void)
{
	const char *home = g_getenv("LTTNG_HOME");

	if (!home)
		home = home_directory();
	return home ? home : "/";
}

bool daemon_enter(const struct daemon *daemon, GError **error)
{
	g_setenv("LTTNG_HOME", daemon->home, true);
	isolation_forget_inherited();
	if (!daemon->pid)
		return true;
	lttng_set_tracing_group(NO_GROUP);
	if (!isolation_enter_as_client(daemon->home))
		return fail_errno(error, "cannot reach the recording's session daemon");
	return true;
}

/* liblttng-ctl prints some errors besides returning them. */
static void redirect_streams(const char *log)
{
	int null = open("/dev/null", O_RDWR);
	int out = log ? open(log, O_WRONLY | O_CREAT | O_APPEND, 0600) : null;

	dup2(null, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(out, STDERR_FILENO);
}

G_GNUC_NORETURN static void run_job(const struct daemon *daemon, daemon_job *job, const void *data,
				    int reply)
{
	GError *error = NULL;

	redirect_streams(NULL);
	if (daemon_enter(daemon, &error) && job(data, &error))
		_exit(STATUS_DONE);
	if (error && write(reply, error->message, strlen(error->message)) < 0)
		_exit(STATUS_OWN_FAILURE);
	_exit(STATUS_FAILED);
}

static bool read_until_closed(int fd, GString *text, int64_t deadline)
{
	for (;;) {
		char buffer[512];
		int ready =
			poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, milliseconds_until(deadline));

		if (ready == 0)
			return false;
		if (ready < 0)
			continue;

		ssize_t length = read(fd, buffer, sizeof(buffer));

		if (length <= 0)
			return true;
		g_string_append_len(text, buffer, length);
	}
}

bool daemon_call(const struct daemon *daemon, daemon_job *job, const void *data, int limit_ms,
		 GError **error)
{
	g_autoptr(GString) message = g_string_new(NULL);
	int reply[2], status = -1;

	if (pipe2(reply, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot create a pipe");

	pid_t child = fork_helper(SIGKILL);

	if (child == 0)
		run_job(daemon, job, data, reply[1]);
	close(reply[1]);
	if (child < 0) {
		close(reply[0]);
		return fail_errno(error, "cannot start a process");
	}

	bool answered = read_until_closed(reply[0], message, deadline_in(limit_ms));

	close(reply[0]);
	if (!answered)
		kill(child, SIGKILL);
	waitpid(child, &status, 0);
	if (!answered)
		return fail(error, "the LTTng session daemon did not answer within %d s",
			    limit_ms / 1000);
	if (status != 0)
		return fail(error, "%s", message->len ? message->str : "a request to LTTng failed");
	return true;
}

static bool check_alive(G_GNUC_UNUSED const void *data, G_GNUC_UNUSED GError **error)
{
	return lttng_session_daemon_alive() == 1;
}

bool daemon_answers(const struct daemon *daemon)
{
	return daemon_call(daemon, check_alive, NULL, ANSWER_LIMIT_MS, NULL);
}

G_GNUC_NORETURN static void execute_daemon(const struct daemon *daemon, const char *program,
					   bool is_private, bool kernel)
{
	g_autofree char *log = g_build_filename(daemon->home, LOG_FILE, NULL);
	/* A daemon that others share must behave as they expect. */
	g_autofree char *preload =
		is_private ? library_find("libthreadline-consumerd.so", NULL) : NULL;
	const char *argv[6] = { program, "--sig-parent" };
	size_t count = 2;
	sigset_t none;

	/* A directory with no saved sessions, in place of those that the system would load. */
	if (is_private) {
		argv[count++] = "--load";
		argv[count++] = daemon->home;
	}
	if (!kernel)
		argv[count++] = "--no-kernel";
	redirect_streams(is_private ? log : NULL);
	close_descriptors_from(STDERR_FILENO + 1);
	g_setenv("LTTNG_HOME", daemon->home, true);
	isolation_forget_inherited();
	/* A daemon that has tracepoints of its own refuses to start with this. */
	g_unsetenv("LTTNG_UST_ALLOW_BLOCKING");
	g_setenv("LD_PRELOAD", preload ? preload : "", true);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	/* A limit on file size then shows as a write error, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (chdir("/") == 0 && (!daemon->isolated || isolation_enter_as_daemon(daemon->home)))
		execv(program, (char **) argv);
	notice("cannot run %s: %s", program, g_strerror(errno));
	_exit(STATUS_CANNOT_RUN);
}

static bool wait_until_ready(pid_t child, const sigset_t *ready)
{
	int64_t deadline = deadline_in(START_LIMIT_MS);
	const struct timespec step = { .tv_nsec = 20 * NS_PER_MS };

	while (monotonic_ns() < deadline) {
		siginfo_t info;

		if (sigtimedwait(ready, &info, &step) == SIGUSR1 && info.si_pid == child)
			return true;
		if (waitpid(child, NULL, WNOHANG) != 0)
			return false;
	}
	kill(-child, SIGKILL);
	waitpid(child, NULL, 0);
	return false;
}

pid_t daemon_spawn(const struct daemon *daemon, bool is_private, bool kernel, GError **error)
{
	g_autofree char *program = g_find_program_in_path(DAEMON_PROGRAM);
	sigset_t ready, before;

	if (!program) {
		g_set_error(error, THREADLINE_ERROR, STATUS_FAILED,
			    DAEMON_PROGRAM " is not in PATH; install lttng-tools");
		return -1;
	}
	sigemptyset(&ready);
	sigaddset(&ready, SIGUSR1);
	sigprocmask(SIG_BLOCK, &ready, &before);

	/* If we are killed, the daemon finishes its sessions and lets the program go. */
	pid_t child = fork_helper(SIGTERM);

	if (child == 0)
		execute_daemon(daemon, program, is_private, kernel);
	if (child < 0 || !wait_until_ready(child, &ready)) {
		g_autofree char *log = is_private ? daemon_log(daemon) : NULL;

		g_set_error(error, THREADLINE_ERROR, STATUS_FAILED,
			    DAEMON_PROGRAM " did not start; see 'threadline doctor'%s%s",
			    log ? "\n" : "", log ? log : "");
		child = -1;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return child;
}

bool daemon_of_root_takes_requests(void)
{
	return access(SYSTEM_RUN_DIRECTORY "/client-lttng-sessiond", W_OK) == 0 &&
	       daemon_answers(&(struct daemon){ .home = "/nonexistent" });
}

bool daemon_can_be_private(bool kernel, bool isolated)
{
	if (getuid() == 0)
		return isolated;
	return !kernel && (isolated || !daemon_of_root_takes_requests());
}

bool daemon_start_private(struct daemon *daemon, const char *home, bool kernel, bool isolated,
			  GError **error)
{
	*daemon = (struct daemon){ .home = g_strdup(home), .isolated = isolated, .in_use = -1 };

	pid_t pid = daemon_spawn(daemon, true, kernel, error);

	daemon->pid = MAX(pid, 0);
	return pid > 0;
}

char *daemon_log(const struct daemon *daemon)
{
	g_autofree char *path = g_build_filename(daemon->home, LOG_FILE, NULL);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL) || !*g_strchomp(text))
		return NULL;
	return g_steal_pointer(&text);
}

static bool has_ended(pid_t child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* The daemon leads a process group, with its consumers in it. */
static void kill_group(pid_t pid)
{
	kill(-pid, SIGKILL);
	while (waitpid(-pid, NULL, 0) > 0)
		continue;
}

void daemon_terminate(pid_t pid)
{
	int64_t deadline = deadline_in(EXIT_LIMIT_MS);

	kill(pid, SIGTERM);
	while (!has_ended(pid) && pause_before(deadline))
		continue;
	kill_group(pid);
}

void daemon_release(struct daemon *daemon, bool gently)
{
	if (!daemon->home)
		return;
	/* An orderly exit takes half a second, and all that it tidies is in the workspace. */
	if (daemon->pid && gently)
		daemon_terminate(daemon->pid);
	else if (daemon->pid)
		kill_group(daemon->pid);
	if (daemon->pid && !daemon->isolated)
		isolation_reset_futex();
	close_descriptor(&daemon->in_use);
	g_free(daemon->home);
	*daemon = (struct daemon){ 0 };
}

/* The pid may have gone to another process since, but only this daemon had HOME as an argument. */
static bool is_daemon_of(pid_t pid, const char *home)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
	g_autofree char *arguments = NULL;
	size_t length;

	return pid > 1 && g_file_get_contents(path, &arguments, &length, NULL) &&
	       g_str_has_suffix(arguments, "/" DAEMON_PROGRAM) &&
	       memmem(arguments, length, home, strlen(home) + 1);
}

void daemon_end_orphan(const char *home)
{
	g_autofree char *path = g_build_filename(home, HOME_RUN_DIRECTORY, PID_FILE, NULL);
	g_autofree char *text = read_first_line(path);
	pid_t pid = text ? strtol(text, NULL, 10) : 0;
	int64_t deadline = deadline_in(ORPHAN_LIMIT_MS);

	while (is_daemon_of(pid, home)) {
		if (!pause_before(deadline)) {
			kill(-pid, SIGKILL);
			return;
		}
	}
}
