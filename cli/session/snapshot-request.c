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

bool snapshot_request(pid_t pid, const char *directory, GError **error)
{
	g_autoptr(GPtrArray) workspaces = workspace_list();
	struct snapshot_request request = { .pid = pid };

	if (!process_is_running(pid))
		return fail(error, "there is no running process %d", pid);
	g_strlcpy(request.directory, directory, sizeof(request.directory));
	for (guint i = 0; i < workspaces->len; i++) {
		struct snapshot_reply reply = ask(workspaces->pdata[i], &request);

		if (reply.outcome != SNAPSHOT_NOT_MINE)
			return reply.outcome == SNAPSHOT_SAVED || fail(error, "%s", reply.message);
	}
	return fail(error,
		    "none of your flight recorders has process %d; start it with "
		    "'threadline record --flight SIZE', or run this as the user who did",
		    pid);
}
