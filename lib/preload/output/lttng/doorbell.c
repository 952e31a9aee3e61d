/* SPDX-License-Identifier: MIT */
/* A process rings once, as it starts. Nearly always, nobody listens. */
#include "lib/preload/output/lttng/doorbell.h"

#include "lib/preload/base/real.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Anyone can take an abstract name, and a stranger must not be able to delay us. */
static bool is_trusted(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == getuid());
}

/* A socket that is connected to a recorder, or -1. */
static int call(pid_t pid, int number)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -1;
	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, DOORBELL_NAME, pid, number);
	if (connect(fd, (struct sockaddr *) &address, sizeof(address)) == 0 && is_trusted(fd))
		return fd;
	close_own(fd);
	return -1;
}

struct doorbell_calls doorbell_ring(pid_t parent)
{
	struct doorbell_calls calls;

	for (int number = 0; number < DOORBELL_COUNT; number++)
		calls.fds[number] = call(parent, number);
	return calls;
}

void doorbell_wait(struct doorbell_calls calls)
{
	for (int number = 0; number < DOORBELL_COUNT; number++) {
		int fd = calls.fds[number];

		if (fd < 0)
			continue;
		if (shutdown(fd, SHUT_WR) == 0)
			TEMP_FAILURE_RETRY(
				poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, DOORBELL_PATIENCE_MS));
		close_own(fd);
	}
}

static bool exists(pid_t pid)
{
	for (int number = 0; number < DOORBELL_COUNT; number++) {
		int fd = call(pid, number);

		if (fd >= 0) {
			close_own(fd);
			return true;
		}
	}
	return false;
}

bool doorbell_knows_us(void)
{
	int saved_errno = errno;
	bool known = exists(getpid()) || exists(DOORBELL_EVERYONE);

	errno = saved_errno;
	return known;
}
