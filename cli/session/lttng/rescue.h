/* SPDX-License-Identifier: MIT */
/* Puts into a recording the packets that a death inside a tracepoint kept LTTng from writing. */
#pragma once

#include "cli/session/lttng/daemon.h"

/* For a private daemon that is yet to start: returns the directory where it is to save them. */
char *rescue_prepare(const char *daemon_home);
/*
 * Call it once the session is destroyed. True if the daemon has looked at all of its buffers: then
 * rescue_packets() knows what was lost.
 */
bool rescue_await(const struct daemon *daemon);
/* Returns the number of ring buffers that held events which are not in the recording even now. */
unsigned int rescue_packets(const char *daemon_home, const char *trace_directory);
