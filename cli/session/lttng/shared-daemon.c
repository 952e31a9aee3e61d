/* SPDX-License-Identifier: MIT */
/*
 * Finds the user's or root's session daemon, or starts it.
 *
 * A process that has lost its daemon takes 5 s to notice the next one. So a daemon that we start
 * stays for as long as any process is registered with it, under a keeper that then ends it.
 */
#include "cli/os/deadline.h"
#include "cli/os/process.h"
#include "cli/session/lttng/daemon.h"
#include "cli/session/lttng/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <lttng/lttng.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEPER_STEP_US 200000
/* For a keeper that is ending its daemon, or another recorder that is starting one. */
#define HANDOVER_LIMIT_MS 6000

/* Recorders hold a shared lock on this directory, and a keeper the exclusive one to leave. */
static int open_run_directory(const char *home)
{
	bool root = getuid() == 0;
	g_autofree char *path = root ? g_strdup(SYSTEM_RUN_DIRECTORY)
				     : g_build_filename(home, HOME_RUN_DIRECTORY, NULL);

	mkdir(path, root ? 0755 : 0700);
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool has_sessions(void)
{
	struct lttng_session *sessions = NULL;
	int count = lttng_list_sessions(&sessions);

	free(sessions);
	return count > 0;
}

static pid_t any_application(void)
{
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST };
	struct lttng_handle *handle = lttng_create_handle(NULL, &domain);
	struct lttng_event *events = NULL;
	pid_t pid = handle && lttng_list_tracepoints(handle, &events) > 0 ? events[0].pid : 0;

	free(events);
	lttng_destroy_handle(handle);
	return pid;
}

/* Asking for the applications wakes each of them, so that is done only when one has ended. */
static void keep(const struct daemon *daemon, pid_t child, pid_t application)
{
	int lock = open_run_directory(daemon->home);

	daemon_enter(daemon, NULL);
	while (waitpid(child, NULL, WNOHANG) == 0) {
		if (!process_is_running(application) && flock(lock, LOCK_EX | LOCK_NB) == 0) {
			if (!has_sessions() && (application = any_application()) == 0) {
				daemon_terminate(child);
				return;
			}
			flock(lock, LOCK_UN);
		}
		g_usleep(KEEPER_STEP_US);
	}
}

G_GNUC_NORETURN static void become_keeper(const struct daemon *daemon, pid_t application, int ready)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	/* It must hold nothing of the recorder's: no lock, no pipe, no working directory. */
	setsid();
	dup2(null, STDIN_FILENO);
	dup2(null, STDERR_FILENO);
	dup2(ready, STDOUT_FILENO);
	close_descriptors_from(STDERR_FILENO + 1);
	prctl(PR_SET_NAME, "threadline-keep");
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	pid_t child = chdir("/") == 0 ? daemon_spawn(daemon, false, true, NULL) : -1;

	dup2(STDIN_FILENO, STDOUT_FILENO);
	if (child > 0)
		keep(daemon, child, application);
	_exit(STATUS_DONE);
}

/* Returns when the daemon is ready or has failed; daemon_spawn() limits the time. */
static bool start_keeper(const struct daemon *daemon, pid_t application, GError **error)
{
	int ready[2];
	char byte;

	if (pipe2(ready, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot create a pipe");

	pid_t child = fork();

	if (child == 0) {
		if (fork() == 0)
			become_keeper(daemon, application, ready[1]);
		_exit(STATUS_DONE);
	}
	close(ready[1]);
	if (child > 0)
		waitpid(child, NULL, 0);
	while (read(ready[0], &byte, 1) < 0 && errno == EINTR)
		continue;
	close(ready[0]);
	return true;
}

bool daemon_use_shared(struct daemon *daemon, const char *home, pid_t application, GError **error)
{
	int64_t deadline = deadline_in(HANDOVER_LIMIT_MS);

	*daemon = (struct daemon){ .home = g_strdup(home), .in_use = open_run_directory(home) };
	while (daemon->in_use >= 0 && flock(daemon->in_use, LOCK_SH | LOCK_NB) != 0 &&
	       errno == EWOULDBLOCK && pause_before(deadline))
		continue;
	if (daemon_answers(daemon))
		return true;

	g_autofree char *program = g_find_program_in_path(DAEMON_PROGRAM);

	if (!program)
		return fail(error, DAEMON_PROGRAM " is not in PATH; install lttng-tools");
	if (daemon->in_use < 0)
		return fail(error,
			    "cannot create the session daemon's directory in %s; start the program "
			    "with LTTNG_HOME set to a directory that it may write to",
			    getuid() == 0 ? "/var/run" : home);
	if (!start_keeper(daemon, application, error))
		return false;
	deadline = deadline_in(HANDOVER_LIMIT_MS);
	while (!daemon_answers(daemon))
		if (!pause_before(deadline))
			return fail(error,
				    DAEMON_PROGRAM " did not start; run it by hand to see why");
	return true;
}
