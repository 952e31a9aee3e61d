/* SPDX-License-Identifier: MIT */
/* Follows a program's family in a shared daemon. */
#include "cli/session/lttng/doorbell.h"

#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/isolation.h"

#include <sys/socket.h>
#include <unistd.h>

/* lttng-ust sends its registration right after it connects. */
#define GREETING_LIMIT_MS 1000

bool doorbell_open(struct doorbell *doorbell, const char *home, GError **error)
{
	g_autofree char *path =
		g_build_filename(home, HOME_RUN_DIRECTORY, APPLICATION_SOCKET, NULL);

	doorbell->socket = socket_listen(path, SOCK_STREAM);
	if (doorbell->socket < 0)
		return fail_errno(error, "cannot listen at %s", path);
	doorbell->members = g_hash_table_new(NULL, NULL);
	return true;
}

static bool admit(struct doorbell *doorbell, const struct daemon *daemon, const char *session,
		  pid_t pid, GError **error)
{
	if (g_hash_table_contains(doorbell->members, GINT_TO_POINTER(pid)))
		return true;

	pid_t inner_pid = process_inner_pid(pid);

	g_hash_table_insert(doorbell->members, GINT_TO_POINTER(pid), GINT_TO_POINTER(inner_pid));
	return control_track(daemon, session, inner_pid, true, error);
}

bool doorbell_answer(struct doorbell *doorbell, const struct daemon *daemon, const char *session,
		     GError **error)
{
	int caller = accept4(doorbell->socket, NULL, NULL, SOCK_CLOEXEC);
	struct ucred peer;
	socklen_t size = sizeof(peer);
	char greeting[1024];

	if (caller < 0)
		return true;

	bool admitted = getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
			admit(doorbell, daemon, session, peer.pid, error);

	/* With this unread, the caller would see a reset instead of a refusal, and call again. */
	socket_receive(caller, greeting, sizeof(greeting), GREETING_LIMIT_MS);
	close(caller);
	return admitted;
}

void doorbell_prune(struct doorbell *doorbell, const struct daemon *daemon, const char *session)
{
	GHashTableIter members;
	void *pid, *inner_pid;

	if (!doorbell->members)
		return;
	g_hash_table_iter_init(&members, doorbell->members);
	while (g_hash_table_iter_next(&members, &pid, &inner_pid)) {
		if (process_is_running(GPOINTER_TO_INT(pid)))
			continue;
		if (!control_track(daemon, session, GPOINTER_TO_INT(inner_pid), false, NULL))
			return;
		g_hash_table_iter_remove(&members);
	}
}

void doorbell_close(struct doorbell *doorbell)
{
	if (!doorbell->members)
		return;
	close_descriptor(&doorbell->socket);
	g_clear_pointer(&doorbell->members, g_hash_table_unref);
}
