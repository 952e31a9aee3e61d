/* SPDX-License-Identifier: MIT */
/* Finds the flight recorder of a process, and asks it for a snapshot. */
#include "cli/session/snapshot-request.h"

#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/lttng/workspace.h"

#include <sys/socket.h>

/* Longer than the recorder's own limits on a dump and a snapshot together. */
#define REPLY_LIMIT_MS 90000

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

	g_strlcpy(request.directory, directory, sizeof(request.directory));
	for (guint i = 0; i < workspaces->len; i++) {
		struct snapshot_reply reply = ask(workspaces->pdata[i], &request);

		if (reply.outcome == SNAPSHOT_FAILED)
			g_set_error_literal(error, THREADLINE_ERROR, STATUS_FAILED, reply.message);
		if (reply.outcome != SNAPSHOT_NOT_MINE)
			return reply.outcome;
	}
	return SNAPSHOT_NOT_MINE;
}

bool snapshot_request(pid_t pid, const char *directory, GError **error)
{
	if (!process_is_running(pid))
		return fail(error, "there is no running process %d", pid);

	enum snapshot_outcome outcome =
		ask_all((struct snapshot_request){ .pid = pid }, directory, error);

	if (outcome != SNAPSHOT_NOT_MINE)
		return outcome == SNAPSHOT_SAVED;
	return fail(error,
		    "none of your flight recorders has process %d; start it with "
		    "'threadline record --flight SIZE', or run this as the user who did",
		    pid);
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
