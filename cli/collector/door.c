/* SPDX-License-Identifier: MIT */
/* Serves the two sockets. */
#include "cli/collector/door.h"

#include "cli/collector/outlet.h"
#include "cli/os/deadline.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static struct arena *arena;
static GAsyncQueue *requests;

void door_reply(const struct collector_request *request, const GError *error)
{
	struct collector_reply reply = { .serial = request->serial, .batches = outlet_batches() };

	if (error)
		g_strlcpy(reply.error, error->message, sizeof(reply.error));
	send(COLLECTOR_CONTROL_FD, &reply, sizeof(reply), MSG_NOSIGNAL);
}

static void welcome(int caller)
{
	_Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof(int))] = { 0 };
	struct spool_welcome welcome = { .magic = SPOOL_MAGIC };
	struct msghdr message = { .msg_iov = &(struct iovec){ &welcome, sizeof(welcome) },
				  .msg_iovlen = 1,
				  .msg_control = space,
				  .msg_controllen = sizeof(space) };
	struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
	struct ucred peer;

	if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) != 0)
		return;
	welcome.pid = peer.pid;
	welcome.now_ns = (uint64_t) monotonic_ns();
	*rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)),
				    .cmsg_level = SOL_SOCKET,
				    .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &arena->fd, sizeof(int));
	/* A program that has given up on us runs unrecorded. */
	if (sendmsg(caller, &message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		__atomic_fetch_add(&arena->missed_callers, 1, __ATOMIC_RELAXED);
}

static void take_request(void)
{
	g_autofree struct collector_request *request = g_new0(struct collector_request, 1);

	/* The directory keeps its last zero. */
	if (recv(COLLECTOR_CONTROL_FD, request, sizeof(*request) - 1, 0) <= 0) {
		arena_close(arena);
		_exit(STATUS_DONE);
	}
	if (request->kind == REQUEST_PING) {
		door_reply(request, NULL);
		return;
	}
	g_async_queue_push(requests, g_steal_pointer(&request));
	arena_ring(arena);
}

static void *serve(void *unused)
{
	for (;;) {
		struct pollfd sockets[] = { { COLLECTOR_CONTROL_FD, POLLIN, 0 },
					    { COLLECTOR_DOOR_FD, POLLIN, 0 } };

		poll(sockets, G_N_ELEMENTS(sockets), SPOOL_HEARTBEAT_MS);
		arena_beat(arena);
		if (sockets[0].revents)
			take_request();

		int caller = sockets[1].revents
				     ? accept4(COLLECTOR_DOOR_FD, NULL, NULL, SOCK_CLOEXEC)
				     : -1;

		if (caller >= 0) {
			welcome(caller);
			close(caller);
		}
	}
	return unused;
}

bool door_open(struct arena *own_arena, GAsyncQueue *own_requests, GError **error)
{
	arena = own_arena;
	requests = own_requests;
	return g_thread_try_new("door", serve, NULL, error);
}
