/* SPDX-License-Identifier: MIT */
/* Turns a plan into a session, with liblttng-ctl. Call these from a job of daemon_call(). */
#pragma once

#include "cli/session/plan/plan.h"

bool configure_session(const struct plan *plan, GError **error);
/* Adds a process to those that the session traces, or removes it. */
bool configure_first_channel(const struct plan *plan, bool on, GError **error);
bool configure_tracking(const char *session, pid_t pid, bool track, GError **error);
