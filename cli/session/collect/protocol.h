/* SPDX-License-Identifier: MIT */
/* What the recorder and its collector say to each other, over a pair of SOCK_SEQPACKET sockets. */
#pragma once

#include <limits.h>
#include <stdint.h>

#define COLLECTOR_PROGRAM "threadline-collector"
/* The collector finds these open: the recorder's socket, and the one that programs connect to. */
#define COLLECTOR_CONTROL_FD 3
#define COLLECTOR_DOOR_FD 4

enum request_kind {
	REQUEST_SET_UP, /* the first */
	REQUEST_PING,   /* answered at once, even while LTTng holds the collector up */
	REQUEST_ENDED,  /* the recorder has reaped a process; not answered */
	/* Writes to `directory` a trace of what process `pid` is doing now. */
	REQUEST_DESCRIBE,
	/*
	 * For a snapshot: emits all so far, writes to `directory` the facts that LTTng's rings may
	 * have overwritten, and emits no more until the release.
	 */
	REQUEST_HOLD,
	REQUEST_RELEASE,
	REQUEST_FINISH, /* emits all so far, and closes the spool */
};

struct collector_settings {
	uint32_t lossy, flight;
	uint32_t sends_names;
	/* The collector writes `ring_stride` bytes to each of this many of LTTng's rings in turn.
	 */
	uint32_t ring_count;
	uint64_t ring_stride;
};

struct collector_request {
	enum request_kind kind;
	uint32_t serial;
	struct collector_settings settings;
	int32_t pid, wait_status;
	uint64_t time_ns;
	char directory[PATH_MAX];
};

struct collector_reply {
	uint32_t serial;
	uint64_t batches; /* of calls, that it has given to LTTng so far */
	char error[1024]; /* empty on success */
};
