/* SPDX-License-Identifier: MIT */
/* The state of a recording, which setup.c, recorder.c and flight.c share. */
#pragma once

#include "cli/session/disk.h"
#include "cli/session/family.h"
#include "cli/session/lttng/doorbell.h"
#include "cli/session/lttng/target.h"
#include "cli/session/lttng/trigger.h"
#include "cli/session/lttng/workspace.h"
#include "cli/session/plan/plan.h"
#include "cli/session/recorder.h"
#include "cli/util/output.h"

struct recording {
	const struct record_request *request;
	struct plan plan;
	struct signals signals;
	struct workspace workspace;
	struct daemon daemon;
	struct output_directory *output;
	struct disk_guard disk;
	struct sched *sched; /* or NULL */

	struct family family; /* when we start a program, with its spool */
	char *spool;
	bool rings_released; /* by a private daemon, which has saved what was stuck in them */
	struct doorbell doorbell;
	struct target target; /* when we attach */

	/* For a flight recorder. */
	struct trigger trigger;
	int snapshot_requests;   /* a listening socket, or -1 */
	GPtrArray *ended_spools; /* paths, in the order in which their processes were found dead */
	unsigned int slow_snapshots;
	int64_t next_slow_snapshot_ns;
};

/* Starts the session, with the program waiting at its gate. Tear down whatever the result. */
bool recording_set_up(struct recording *recording, GError **error);
/* Ends the session and all that feeds it, if that is not done yet. The family goes on. */
void recording_release_daemon(struct recording *recording);
void recording_tear_down(struct recording *recording);
/* Adds what LTTng does not have: the calls still in the program's own buffers, and scheduling. */
bool recording_supplement(const struct recording *recording, const char *directory, GError **error);

bool flight_set_up(struct recording *recording, GError **error);
bool flight_snapshot(const struct recording *recording, const char *directory, GError **error);
/* Call now and then: deletes what processes left in the spool, once many have ended since. */
void flight_forget_old_processes(struct recording *recording);
/* Call these when their descriptors are readable. A snapshot that fails ends nothing. */
void flight_serve_request(struct recording *recording);
void flight_serve_trigger(struct recording *recording);
