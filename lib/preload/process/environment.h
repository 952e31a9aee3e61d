/* SPDX-License-Identifier: MIT */
/*
 * Under `record`, carries tracing into a program that is started with another environment. What
 * is added is taken out again before that program's main(). Nothing here allocates, since it runs
 * between vfork and exec: the caller provides ROOM, of the size that the _room function gives.
 */
#pragma once

#include <stddef.h>

/* From the constructor. */
void environment_init(void);

size_t environment_room(char *const *envp);
/* ENVP itself if it lacks nothing. */
char *const *environment_complete(char *const *envp, void *room);

size_t environment_wrap_room(const char *command);
/* A shell command that runs COMMAND with `environ` completed; COMMAND if that lacks nothing. */
const char *environment_wrap(const char *command, char *room);
