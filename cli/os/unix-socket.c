/* SPDX-License-Identifier: MIT */
/* Unix sockets that never block. */
#include "cli/os/unix-socket.h"

#include "cli/os/files.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

static int open_socket(const char *path, int type, bool listening)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct sockaddr *generic = (const struct sockaddr *) &address;

	if (g_strlcpy(address.sun_path, path, sizeof(address.sun_path)) >=
	    sizeof(address.sun_path)) {
		errno = ENAMETOOLONG;
		return -1;
	}

	if (*path == '@')
		address.sun_path[0] = '\0';

	int fd = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -1;
	if (listening ? bind(fd, generic, sizeof(address)) != 0 || listen(fd, SOMAXCONN) != 0
		      : connect(fd, generic, sizeof(address)) != 0)
		close_descriptor(&fd);
	return fd;
}

int socket_listen(const char *path, int type)
{
	return open_socket(path, type, true);
}

int socket_connect(const char *path, int type)
{
	return open_socket(path, type, false);
}

ssize_t socket_receive(int fd, void *buffer, size_t size, int limit_ms)
{
	poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, limit_ms);
	return recv(fd, buffer, size, MSG_DONTWAIT);
}
