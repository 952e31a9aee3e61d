/* SPDX-License-Identifier: MIT */
/*
 * A recorder's private directory on tmpfs. Its owner holds a lock on it, so one that can be locked
 * was left by a recorder that was killed, and the next one clears it.
 */
#pragma once

#include "cli/session/lttng/daemon.h"

struct workspace {
	char *path;        /* NULL until it is created */
	char *daemon_home; /* for a private daemon, or whatever else listens for our programs */
	char *public_directory; /* or NULL */
	int lock;
};

bool workspace_create(struct workspace *workspace, GError **error);
char *workspace_file(const struct workspace *workspace, const char *name);
/* For sockets that the program must reach, even after it has changed to another user. */
const char *workspace_public_directory(struct workspace *workspace);
/* Once something listens in daemon_home: the LTTNG_HOME that leads a program there. */
const char *workspace_program_home(struct workspace *workspace);
/* NAME, or else "threadline", with an ending that no other session has. */
char *workspace_session_name(const struct workspace *workspace, const char *name);
/* Lets a later run destroy this session, which would outlive its recorder in a shared daemon. */
bool workspace_note_session(const struct workspace *workspace, const struct daemon *daemon,
			    const char *session, GError **error);
/* The paths of this user's workspaces. */
GPtrArray *workspace_list(void);
void workspace_remove(struct workspace *workspace);
