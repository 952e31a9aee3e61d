/* SPDX-License-Identifier: MIT */
/* Follows a program's family in a shared daemon. */
#include "cli/session/lttng/doorbell.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/isolation.h"
#include "lib/format/doorbell.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

/* lttng-ust sends its registration right after it connects. */
#define GREETING_LIMIT_MS 1000
/* On a busy machine, a new process may not run until well after its parent has ended. */
#define ORPHAN_LIMIT_MS 3000

struct member {
	pid_t pid, inner_pid;
	int socket;       /* where its children call, or -1 */
	int64_t leave_ns; /* 0 until it is seen to have ended */
};

static void member_free(void *data)
{
	struct member *member = data;

	close_descriptor(&member->socket);
	g_free(member);
}

static void init(struct doorbell *doorbell)
{
	*doorbell = (struct doorbell){
		.fd = epoll_create1(EPOLL_CLOEXEC),
		.home_socket = -1,
		.members = g_hash_table_new_full(NULL, NULL, NULL, member_free),
	};
}

/* OWNER is NULL for the socket in the home. */
static bool watch(const struct doorbell *doorbell, int socket, struct member *owner)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = owner };

	return socket >= 0 && epoll_ctl(doorbell->fd, EPOLL_CTL_ADD, socket, &event) == 0;
}

/* A helper that we have forked may hold the socket still, and closing it would not unwatch it. */
static void unwatch(const struct doorbell *doorbell, const struct member *member)
{
	if (member->socket >= 0)
		epoll_ctl(doorbell->fd, EPOLL_CTL_DEL, member->socket, NULL);
}

bool doorbell_open(struct doorbell *doorbell, const char *home, GError **error)
{
	g_autofree char *path =
		g_build_filename(home, HOME_RUN_DIRECTORY, APPLICATION_SOCKET, NULL);

	init(doorbell);
	doorbell->home_socket = socket_listen(path, SOCK_STREAM);
	return watch(doorbell, doorbell->home_socket, NULL) ||
	       fail_errno(error, "cannot listen at %s", path);
}

static struct member *add_member(struct doorbell *doorbell, pid_t pid)
{
	struct member *member = g_new(struct member, 1);

	*member = (struct member){ .pid = pid, .inner_pid = process_inner_pid(pid), .socket = -1 };
	g_hash_table_insert(doorbell->members, GINT_TO_POINTER(pid), member);
	return member;
}

static bool listen_for_children(const struct doorbell *doorbell, struct member *member,
				GError **error)
{
	for (int number = 0; member->socket < 0 && number < DOORBELL_COUNT; number++) {
		g_autofree char *name =
			g_strdup_printf("@" DOORBELL_NAME, member->inner_pid, number);

		member->socket = socket_listen(name, SOCK_STREAM);
	}
	if (member->socket < 0 && errno == EADDRINUSE)
		return fail(error, "%d recorders follow the children of process %d already",
			    DOORBELL_COUNT, member->pid);
	return watch(doorbell, member->socket, member) ||
	       fail_errno(error, "cannot follow the children of process %d", member->pid);
}

bool doorbell_open_for_children(struct doorbell *doorbell, pid_t pid, uint64_t room,
				struct late_filters *filters, GError **error)
{
	init(doorbell);
	doorbell->room = room;
	doorbell->filters = filters;
	return listen_for_children(doorbell, add_member(doorbell, pid), error);
}

void doorbell_open_for_everyone(struct doorbell *doorbell)
{
	init(doorbell);
	/* If every number is taken, the other recorders' sockets serve as well. */
	listen_for_children(doorbell, add_member(doorbell, DOORBELL_EVERYONE), NULL);
}

/* Anyone can call an abstract socket. Once PARENT's main thread has ended, its child may be
 * another's. */
static bool may_be_child(pid_t pid, const struct member *parent)
{
	struct process_status status;

	return parent->pid != DOORBELL_EVERYONE && process_status_read(pid, &status) &&
	       (status.parent == parent->pid || !process_status_read(parent->pid, &status) ||
		status.state == 'Z' || status.state == 'X');
}

/* PID is 0 for a caller in another pid namespace. A member calls itself, and does not wait. */
static bool child_gave_up(int caller, pid_t pid, const struct member *parent)
{
	return pid > 0 && pid != parent->pid && parent->pid != DOORBELL_EVERYONE &&
	       poll(&(struct pollfd){ .fd = caller }, 1, 0) > 0 &&
	       (!process_is_running(pid) || may_be_child(pid, parent));
}

static bool admit(struct doorbell *doorbell, const struct daemon *daemon, const char *session,
		  pid_t pid, GError **error)
{
	if (g_hash_table_contains(doorbell->members, GINT_TO_POINTER(pid)))
		return true;
	/* A shared daemon would leave it out without a word. */
	if (doorbell->room > shared_memory_free()) {
		doorbell->turned_away++;
		return true;
	}

	struct member *member = add_member(doorbell, pid);

	return (!doorbell->filters ||
		late_filters_offer(doorbell->filters, member->inner_pid, error)) &&
	       control_track(daemon, session, member->inner_pid, true, error) &&
	       (doorbell->home_socket >= 0 || listen_for_children(doorbell, member, error));
}

bool doorbell_answer(struct doorbell *doorbell, const struct daemon *daemon, const char *session,
		     GError **error)
{
	struct epoll_event event;

	if (epoll_wait(doorbell->fd, &event, 1, 0) != 1)
		return true;

	const struct member *parent = event.data.ptr;
	int caller =
		accept4(parent ? parent->socket : doorbell->home_socket, NULL, NULL, SOCK_CLOEXEC);
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);
	char greeting[1024];
	bool answered = true;

	if (caller < 0)
		return errno != EMFILE || fail_errno(error, "cannot follow another process");
	if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	    (!parent || may_be_child(peer.pid, parent)))
		answered = admit(doorbell, daemon, session, peer.pid, error);
	doorbell->missed |= parent && child_gave_up(caller, peer.pid, parent);
	/* With this unread, lttng-ust would see a reset instead of a refusal, and call again. */
	if (!parent)
		socket_receive(caller, greeting, sizeof(greeting), GREETING_LIMIT_MS);
	close(caller);
	return answered;
}

void doorbell_prune(struct doorbell *doorbell, const struct daemon *daemon, const char *session)
{
	GHashTableIter members;
	void *value;

	if (!doorbell->members)
		return;
	g_hash_table_iter_init(&members, doorbell->members);
	while (g_hash_table_iter_next(&members, NULL, &value)) {
		struct member *member = value;

		if (member->pid == DOORBELL_EVERYONE || process_is_running(member->pid))
			continue;
		if (member->socket >= 0 && !member->leave_ns)
			member->leave_ns = deadline_in(ORPHAN_LIMIT_MS);
		/* The child of one that has ended may be on its way to the socket, or waiting
		 * there. */
		if (monotonic_ns() < member->leave_ns ||
		    poll(&(struct pollfd){ member->socket, POLLIN, 0 }, 1, 0) > 0)
			continue;
		if (!control_track(daemon, session, member->inner_pid, false, NULL))
			return;
		if (doorbell->filters)
			late_filters_withdraw(doorbell->filters, member->inner_pid);
		unwatch(doorbell, member);
		g_hash_table_iter_remove(&members);
	}
}

void doorbell_close(struct doorbell *doorbell)
{
	if (!doorbell->members)
		return;
	close_descriptor(&doorbell->fd);
	close_descriptor(&doorbell->home_socket);
	g_clear_pointer(&doorbell->members, g_hash_table_unref);
}
