/* SPDX-License-Identifier: MIT */
/* Requests to a session daemon, through liblttng-ctl. Each has a time limit. */
#pragma once

#include "cli/session/lttng/daemon.h"
#include "cli/session/plan/plan.h"

/* Creates, configures and starts the session. */
bool control_start(const struct daemon *daemon, const struct plan *plan, GError **error);
/* Waits until the process, known by the pid that it sees itself, has registered our events. */
bool control_await(const struct daemon *daemon, pid_t pid, GError **error);
bool control_track(const struct daemon *daemon, const char *session, pid_t pid, bool track,
		   GError **error);
/* Makes every traced process send its pending calls, its threads and their stacks. */
bool control_dump(const struct daemon *daemon, const char *session, GError **error);
bool control_snapshot(const struct daemon *daemon, const char *session, const char *directory,
		      GError **error);
/* Whether the daemon can trace the kernel; the error is the reason alone. */
bool control_probe_kernel(const struct daemon *daemon, GError **error);
/* Whether the session still exists, and its daemons still work. */
bool control_check(const struct daemon *daemon, const char *session, GError **error);
/* Stops the session, waits until all of it is written, and destroys it. */
bool control_finish(const struct daemon *daemon, const struct plan *plan, GError **error);
/* Destroys the session and its trigger, if they exist, without waiting for the data. */
void control_discard(const struct daemon *daemon, const char *session);

/* For jobs: false, with "cannot WHAT: reason", if RESULT is one of liblttng-ctl's errors. */
bool control_succeeded(int result, const char *what, GError **error);
