/* SPDX-License-Identifier: MIT */
/*
 * Follows a program's family in a shared daemon, and keeps everybody else out of its session.
 *
 * LTTng can limit a session to a set of pids, but does not add their children. A starting or
 * forking process, though, connects to $LTTNG_HOME too, and waits there for an answer. The recorder
 * listens in that place, adds each caller to the set, and hangs up, which lets the caller go on.
 */
#pragma once

#include "cli/session/lttng/daemon.h"

struct doorbell {
	int socket;
	GHashTable *members; /* pid -> inner pid; NULL while the doorbell is closed */
};

bool doorbell_open(struct doorbell *doorbell, const char *home, GError **error);
/* Call when the socket is readable. */
bool doorbell_answer(struct doorbell *doorbell, const struct daemon *daemon, const char *session,
		     GError **error);
/* Takes out the members that have ended, before strangers get their pids. */
void doorbell_prune(struct doorbell *doorbell, const struct daemon *daemon, const char *session);
void doorbell_close(struct doorbell *doorbell);
