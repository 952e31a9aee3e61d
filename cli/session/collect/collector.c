/* SPDX-License-Identifier: MIT */
/* Starts the collector, and makes requests of it. Each has a time limit. */
#include "cli/session/collect/collector.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/plan/environment.h"
#include "cli/session/plan/lttng-version.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Registering with a session daemon may take lttng-ust's whole REGISTER_TIMEOUT_MS. */
#define START_LIMIT_MS 30000
#define PING_LIMIT_MS 15000
/* On a slow disk, it may have a megabyte to write for each process. */
#define WORK_LIMIT_MS 120000
#define HURRIED_LIMIT_MS 3000
#define STEP_MS 1000
#define EXIT_LIMIT_MS 200

enum answer {
	ANSWERED,
	SILENT,
	GONE,
};

static void post(struct collector *collector, struct collector_request *request)
{
	request->serial = ++collector->serial;
	send(collector->fd, request,
	     offsetof(struct collector_request, directory) + strlen(request->directory),
	     MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Waits for the reply to either request; a late one to any other is dropped. */
static enum answer await_reply(const struct collector *collector, uint32_t serial,
			       uint32_t other_serial, int limit_ms, struct collector_reply *reply)
{
	int64_t deadline = deadline_in(limit_ms);

	do {
		ssize_t length = socket_receive(collector->fd, reply, sizeof(*reply),
						milliseconds_until(deadline));

		if (length == 0 || (length < 0 && errno == ECONNRESET))
			return GONE;
		if (length == sizeof(*reply) &&
		    (reply->serial == serial || reply->serial == other_serial))
			return ANSWERED;
	} while (monotonic_ns() < deadline);
	return SILENT;
}

/* While the work lasts, pings tell a collector that is busy from one that is stopped. */
static bool ask(struct collector *collector, struct collector_request request, int limit_ms,
		GError **error)
{
	int64_t deadline = deadline_in(limit_ms);
	bool may_ping = request.kind != REQUEST_SET_UP && request.kind != REQUEST_PING;
	struct collector_reply reply;

	post(collector, &request);

	enum answer answer =
		await_reply(collector, request.serial, 0, may_ping ? STEP_MS : limit_ms, &reply);

	while (answer == SILENT && monotonic_ns() < deadline) {
		struct collector_request ping = { .kind = REQUEST_PING };

		post(collector, &ping);
		answer = await_reply(collector, request.serial, ping.serial,
				     MIN(PING_LIMIT_MS, limit_ms), &reply);
		if (answer != ANSWERED || reply.serial == request.serial)
			break;
		answer = await_reply(collector, request.serial, 0, STEP_MS, &reply);
		if (answer == SILENT && monotonic_ns() >= deadline)
			return fail(error, "LTTng had not taken all events after %d s",
				    limit_ms / 1000);
	}
	if (answer == GONE)
		return fail(error, "the collector has ended");
	if (answer == SILENT)
		return fail(error, "the collector (pid %d) does not answer", collector->pid);
	collector->batches = reply.batches;
	return !*reply.error || fail(error, "%s", reply.error);
}

G_GNUC_NORETURN static void execute(const char *program, int control, int door,
				    const char *lttng_home)
{
	/* Out of the way first, as either may have the number that the other is to get. */
	int high_control = fcntl(control, F_DUPFD, COLLECTOR_DOOR_FD + 1);
	int high_door = fcntl(door, F_DUPFD, COLLECTOR_DOOR_FD + 1);
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	dup2(high_control, COLLECTOR_CONTROL_FD);
	dup2(high_door, COLLECTOR_DOOR_FD);
	close_descriptors_from(COLLECTOR_DOOR_FD + 1);
	/* If the recorder is itself being traced, two providers would have one name. */
	g_unsetenv("LD_PRELOAD");
	g_unsetenv("THREADLINE_SPOOL");
	g_unsetenv(APPLICATION_PATH_VARIABLE);
	g_setenv("LTTNG_HOME", lttng_home, true);
	g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", true);
	g_setenv("LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS, true);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGXFSZ, SIG_IGN);
	execl(program, COLLECTOR_PROGRAM, (char *) NULL);
	notice("cannot run %s: %s", program, g_strerror(errno));
	_exit(STATUS_CANNOT_RUN);
}

/* The path is a secret, and /proc/net/unix shows to everyone the name that a socket was given. */
static int listen_in_secret(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
	int directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
	g_autofree char *alias = g_strdup_printf("/proc/self/fd/%d/%s", directory, name);
	int door = directory < 0 ? -1 : socket_listen(alias, SOCK_SEQPACKET);

	close_descriptor(&directory);
	return door;
}

bool collector_start(struct collector *collector, const char *socket_path, const char *lttng_home,
		     const struct collector_settings *settings, GError **error)
{
	g_autofree char *program = library_find(COLLECTOR_PROGRAM, error);
	int pair[2], door = program ? listen_in_secret(socket_path) : -1;

	if (!program)
		return false;
	/* The directory decides who gets this far. */
	if (door < 0 || chmod(socket_path, 0666) != 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0) {
		close_descriptor(&door);
		return fail_errno(error, "cannot listen at %s", socket_path);
	}

	/* It needs no signal to learn of our death, and must live to let the programs go. */
	pid_t child = fork_helper(0);

	if (child == 0)
		execute(program, pair[1], door, lttng_home);
	close(pair[1]);
	close(door);
	if (child < 0) {
		close(pair[0]);
		return fail_errno(error, "cannot start a process");
	}
	*collector = (struct collector){ .pid = child, .fd = pair[0] };
	return ask(collector,
		   (struct collector_request){ .kind = REQUEST_SET_UP, .settings = *settings },
		   START_LIMIT_MS, error);
}

bool collector_check(struct collector *collector, GError **error)
{
	return ask(collector, (struct collector_request){ .kind = REQUEST_PING }, PING_LIMIT_MS,
		   error);
}

void collector_note_end(struct collector *collector, pid_t pid, int wait_status, uint64_t time_ns)
{
	post(collector, &(struct collector_request){ .kind = REQUEST_ENDED,
						     .pid = pid,
						     .wait_status = wait_status,
						     .time_ns = time_ns });
}

static bool ask_for_facts(struct collector *collector, enum request_kind kind, pid_t pid,
			  const char *directory, GError **error)
{
	struct collector_request request = { .kind = kind, .pid = pid };

	g_strlcpy(request.directory, directory, sizeof(request.directory));
	return ask(collector, request, WORK_LIMIT_MS, error);
}

bool collector_describe(struct collector *collector, pid_t pid, const char *directory,
			GError **error)
{
	return ask_for_facts(collector, REQUEST_DESCRIBE, pid, directory, error);
}

bool collector_hold(struct collector *collector, const char *directory, GError **error)
{
	return ask_for_facts(collector, REQUEST_HOLD, 0, directory, error);
}

void collector_release(struct collector *collector)
{
	ask(collector, (struct collector_request){ .kind = REQUEST_RELEASE }, WORK_LIMIT_MS, NULL);
}

bool collector_finish(struct collector *collector, bool hurry, GError **error)
{
	return ask(collector, (struct collector_request){ .kind = REQUEST_FINISH },
		   hurry ? HURRIED_LIMIT_MS : WORK_LIMIT_MS, error);
}

void collector_stop(struct collector *collector)
{
	struct collector_reply reply;

	if (!collector->pid)
		return;
	/* At this it closes the spool, so that no thread waits for it, and exits. */
	shutdown(collector->fd, SHUT_WR);
	await_reply(collector, 0, 0, EXIT_LIMIT_MS, &reply);
	end_helper(collector->pid);
	close_descriptor(&collector->fd);
	collector->pid = 0;
}
