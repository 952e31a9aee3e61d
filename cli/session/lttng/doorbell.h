/* SPDX-License-Identifier: MIT */
/*
 * Follows a program's family in a shared daemon, and keeps everybody else out of its session.
 *
 * LTTng can limit a session to a set of pids, but does not add their children. So each new process
 * calls the recorder, which adds it to the set and hangs up, which lets the caller go on. A program
 * that the recorder has started calls through lttng-ust, which connects to $LTTNG_HOME too. The
 * child of a process that it has attached to calls as lib/format/doorbell.h says.
 */
#pragma once

#include "cli/session/lttng/late-filters.h"

#include <stdint.h>

struct doorbell {
	int fd;                       /* readable when somebody calls */
	int home_socket;              /* -1 if each member has a socket of its own */
	GHashTable *members;          /* by pid; NULL while the doorbell is closed */
	uint64_t room;                /* that a caller needs in /dev/shm */
	struct late_filters *filters; /* for those children; or NULL */
	unsigned int turned_away;
	bool missed; /* a child has gone on before it was let in */
};

bool doorbell_open(struct doorbell *doorbell, const char *home, GError **error);
/* For the descendants of PID, which is in the set. Each takes ROOM bytes of /dev/shm. */
bool doorbell_open_for_children(struct doorbell *doorbell, pid_t pid, uint64_t room,
				struct late_filters *filters, GError **error);
/* Admits nobody. It tells each new program that it may have a trace already, from before an exec.
 */
void doorbell_open_for_everyone(struct doorbell *doorbell);
bool doorbell_answer(struct doorbell *doorbell, const struct daemon *daemon, const char *session,
		     GError **error);
/* Takes out the members that have ended, before strangers get their pids. */
void doorbell_prune(struct doorbell *doorbell, const struct daemon *daemon, const char *session);
void doorbell_close(struct doorbell *doorbell);
