/* SPDX-License-Identifier: MIT */
/*
 * The session daemon of a recording, and how to talk to it.
 *
 * A program that we start gets a private daemon: nobody else's processes know of it, and it ends
 * with the recording. A running process can only be reached through a daemon that it knows of,
 * the user's or root's, which we share with whoever else uses it.
 */
#pragma once

#include "cli/util/error.h"

#include <sys/types.h>

#define DAEMON_PROGRAM "lttng-sessiond"

struct daemon {
	char *home;    /* its LTTNG_HOME */
	pid_t pid;     /* of a private daemon, also its process group and session; else 0 */
	bool isolated; /* see isolation.h */
	int in_use;    /* a shared daemon that we started stays while this is open */
};

/* True for root, and for members of the tracing group, while root's daemon runs. */
bool daemon_of_root_takes_requests(void);
/* False where only a shared daemon can do the job. */
bool daemon_can_be_private(bool kernel, bool isolated);
bool daemon_start_private(struct daemon *daemon, const char *home, bool kernel, bool isolated,
			  GError **error);
/* Starts one if there is none. That one ends when it has no sessions and no applications left. */
bool daemon_use_shared(struct daemon *daemon, const char *home, pid_t application, GError **error);
/* The home of the daemon that `lttng` would use. */
const char *daemon_default_home(void);
/* What a private daemon and its consumers have printed, or NULL. */
char *daemon_log(const struct daemon *daemon);
/* Ends a private daemon; GENTLY lets it unload kernel modules and take leave of a relay. */
void daemon_release(struct daemon *daemon, bool gently);
/* Ends the private daemon of a recorder that was killed, if it has not ended by itself. */
void daemon_end_orphan(const char *home);

/*
 * liblttng-ctl finds its daemon through the state of the process, and waits for an answer without
 * limit. So a job that uses it runs in a child, which is killed when its time is up.
 */
typedef bool daemon_job(const void *data, GError **error);
bool daemon_call(const struct daemon *daemon, daemon_job *job, const void *data, int limit_ms,
		 GError **error);
/* Points liblttng-ctl at the daemon, for good: call it in a child. */
bool daemon_enter(const struct daemon *daemon, GError **error);
bool daemon_answers(const struct daemon *daemon);

/* For shared-daemon.c: runs the daemon as a child, and waits until it is ready. */
pid_t daemon_spawn(const struct daemon *daemon, bool is_private, bool kernel, GError **error);
void daemon_terminate(pid_t pid);
