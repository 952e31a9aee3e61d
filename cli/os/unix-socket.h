/* SPDX-License-Identifier: MIT */
/* Unix sockets that never block. */
#pragma once

#include <sys/types.h>

/* Each returns a descriptor, or -1 with errno. A PATH that starts with '@' is abstract. */
int socket_listen(const char *path, int type);
int socket_connect(const char *path, int type);
/* Like recv(), with a time limit. */
ssize_t socket_receive(int fd, void *buffer, size_t size, int limit_ms);
