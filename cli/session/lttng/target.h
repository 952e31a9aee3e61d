/* SPDX-License-Identifier: MIT */
/* A running process that is to be traced. */
#pragma once

#include "cli/session/lttng/daemon.h"

struct target {
	pid_t pid;
	pid_t inner_pid; /* as it sees itself, in its pid namespace */
	char *home;      /* where it looks for its user's daemon */
	bool is_spooled; /* its events go to the collector of the recorder that started it */
	bool has_waits;  /* the waits library is loaded too, or its maps cannot be read */
};

/* The argument of --pid. */
bool parse_pid(const char *text, pid_t *pid, GError **error);

/* Whether the process has the library, and has not been given to a recorder's collector. */
bool target_takes_sessions(pid_t pid);
/* Whether `record` started it. */
bool target_was_spooled(pid_t pid);
/* Sets only `pid`. Fails, with the way out, unless the process is within our reach. */
bool target_find(struct target *target, pid_t pid, GError **error);
/* The same, but sets everything, and the process must have the library. */
bool target_init(struct target *target, pid_t pid, GError **error);
/* Finds or starts a daemon that the process knows of, and waits until it has registered there. */
bool target_connect(const struct target *target, struct daemon *daemon, GError **error);
void target_deinit(struct target *target);
typedef struct target Target;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_deinit)
