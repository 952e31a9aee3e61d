/* SPDX-License-Identifier: MIT */
/* Finds the flight recorder of a process, and asks it for a snapshot. */
#include "cli/session/snapshot-request.h"

#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/lttng/target.h"
#include "cli/session/lttng/workspace.h"

#include <sys/socket.h>

/* Longer than the recorder's own limits on a dump and a snapshot together. */
#define REPLY_LIMIT_MS 90000
#define START_AGAIN "begin again with 'threadline record --flight SIZE'"

static struct snapshot_reply ask(const char *workspace, const struct snapshot_request *request)
{
	g_autofree char *path = g_build_filename(workspace, SNAPSHOT_SOCKET, NULL);
	struct snapshot_reply reply = { .outcome = SNAPSHOT_NOT_MINE };
	int fd = socket_connect(path, SOCK_SEQPACKET);

	if (fd >= 0 && send(fd, request, sizeof(*request), MSG_NOSIGNAL) > 0)
		socket_receive(fd, &reply, sizeof(reply) - 1, REPLY_LIMIT_MS);
	close_descriptor(&fd);
	return reply;
}

static enum snapshot_outcome ask_all(struct snapshot_request request, const char *directory,
				     GError **error)
{
	g_autoptr(GPtrArray) workspaces = workspace_list();
	enum snapshot_outcome outcome = SNAPSHOT_NOT_MINE;

	g_strlcpy(request.directory, directory, sizeof(request.directory));
	for (guint i = 0; i < workspaces->len; i++) {
		struct snapshot_reply reply = ask(workspaces->pdata[i], &request);

		if (reply.outcome == SNAPSHOT_FAILED)
			g_set_error_literal(error, THREADLINE_ERROR, STATUS_FAILED, reply.message);
		/* A process can have several recorders attached. */
		if (reply.outcome == SNAPSHOT_NO_FLIGHT)
			outcome = reply.outcome;
		else if (reply.outcome != SNAPSHOT_NOT_MINE)
			return reply.outcome;
	}
	return outcome;
}

/* A recorder that was PID or had attached to it, and has left its workspace behind; or 0. */
static pid_t dead_recorder_of(pid_t pid)
{
	g_autoptr(GPtrArray) workspaces = workspace_list();

	for (guint i = 0; i < workspaces->len; i++) {
		g_autofree char *path = g_build_filename(workspaces->pdata[i], SNAPSHOT_PIDS, NULL);
		g_autofree char *pids = read_first_line(path);
		char *rest = NULL;
		pid_t recorder = pids ? (pid_t) g_ascii_strtoll(pids, &rest, 10) : 0;

		if (recorder && (recorder == pid || g_ascii_strtoll(rest, NULL, 10) == pid) &&
		    !process_is_running(recorder))
			return recorder;
	}
	return 0;
}

static bool explain_silence(pid_t pid, GError **error)
{
	pid_t recorder = dead_recorder_of(pid);

	if (recorder)
		return fail(
			error,
			"the recorder, process %d, has died, and what it held is lost; " START_AGAIN,
			recorder);
	if (!process_is_running(pid))
		return fail(error, "there is no running process %d", pid);
	if (target_was_spooled(pid))
		return fail(
			error,
			"the recorder that started process %d has died or finished, unless it is another "
			"user's; run this as that user, or " START_AGAIN,
			pid);
	return fail(error,
		    "none of your flight recorders has process %d; start it with "
		    "'threadline record --flight SIZE', or run this as the user who did",
		    pid);
}

bool snapshot_request(pid_t pid, const char *directory, GError **error)
{
	enum snapshot_outcome outcome =
		process_is_running(pid)
			? ask_all((struct snapshot_request){ .pid = pid }, directory, error)
			: SNAPSHOT_NOT_MINE;

	if (outcome == SNAPSHOT_NO_FLIGHT)
		return fail(
			error,
			"process %d is recorded in full, and that recording can be read while it is "
			"written; snapshots need 'threadline record --flight SIZE'",
			pid);
	return outcome == SNAPSHOT_NOT_MINE ? explain_silence(pid, error)
					    : outcome == SNAPSHOT_SAVED;
}

bool snapshot_request_stacks(pid_t pid, const char *directory, GError **error)
{
	enum snapshot_outcome outcome = ask_all(
		(struct snapshot_request){ .pid = pid, .stacks_only = true }, directory, error);

	if (outcome != SNAPSHOT_NOT_MINE)
		return outcome == SNAPSHOT_SAVED;
	return fail(error,
		    "process %d was started by 'threadline record', and only that recorder can "
		    "ask it; run this as the user who did, while the recording lasts",
		    pid);
}
