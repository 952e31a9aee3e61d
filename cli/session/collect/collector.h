/* SPDX-License-Identifier: MIT */
/* The recorder's side of its collector, which cli/collector implements. */
#pragma once

#include "cli/session/collect/protocol.h"
#include "cli/util/error.h"

#include <sys/types.h>

struct collector {
	pid_t pid; /* 0 unless it has been started */
	int fd;    /* readable between requests only if the collector has ended */
	uint32_t serial;
	uint64_t batches; /* of calls, that it had given to LTTng by its latest answer */
};

/* Programs reach it at SOCKET_PATH. It registers with the session daemon of LTTNG_HOME. */
bool collector_start(struct collector *collector, const char *socket_path, const char *lttng_home,
		     const struct collector_settings *settings, GError **error);
/* Whether it is still there, and answers. */
bool collector_check(struct collector *collector, GError **error);
void collector_note_end(struct collector *collector, pid_t pid, int wait_status, uint64_t time_ns);

/* See enum request_kind for these. */
bool collector_describe(struct collector *collector, pid_t pid, const char *directory,
			GError **error);
bool collector_hold(struct collector *collector, const char *directory, GError **error);
void collector_release(struct collector *collector);
/* In a HURRY, it does not wait long for LTTng to take what is left. */
bool collector_finish(struct collector *collector, bool hurry, GError **error);

/* The traced processes then go on unrecorded. */
void collector_stop(struct collector *collector);
