/* SPDX-License-Identifier: MIT */
/* Hears of slow calls, through an LTTng trigger. */
#pragma once

#include "cli/session/lttng/daemon.h"

struct trigger {
	pid_t listener; /* a child that waits for notifications, or 0 */
	int fd;
};

/* The trigger has the session's name, and control_discard() removes it. */
bool trigger_start(struct trigger *trigger, const struct daemon *daemon, const char *session,
		   GError **error);
/* Call when fd is readable. Returns the process that made a slow call, or 0. */
pid_t trigger_next(struct trigger *trigger);
void trigger_stop(struct trigger *trigger);
