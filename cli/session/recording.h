/* SPDX-License-Identifier: MIT */
/* The state of a recording, which setup.c, recorder.c, side.c and snapshots.c share. */
#pragma once

#include "cli/session/collect/collector.h"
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
	struct sched *sched;     /* or NULL */
	struct sampler *sampler; /* or NULL */
	bool without_lttng;      /* the process that is sampled lacks the library */

	struct family family; /* when we start a program */
	struct collector collector;
	struct doorbell doorbell;
	struct target target; /* when we attach */
	struct late_filters filters;

	int snapshot_requests; /* a listening socket, or -1 */

	/* For a flight recorder. */
	struct trigger trigger;
	unsigned int slow_snapshots;
	int64_t next_slow_snapshot_ns;
};

/* Starts the session, with the program waiting at its gate. Tear down whatever the result. */
bool recording_set_up(struct recording *recording, GError **error);
/* Ends the session and all that feeds it, if that is not done yet. The family goes on. */
void recording_release_daemon(struct recording *recording);
void recording_tear_down(struct recording *recording);

/* side.c. The check fails for what would leave nothing to record. */
bool side_check(const struct settings *settings, GError **error);
bool side_start(struct recording *recording, GError **error);
/* Readable when it is time to collect; or -1. */
int side_descriptor(const struct recording *recording);
void side_collect(struct recording *recording);
void side_stop_sampling(struct recording *recording);
/* Moves what there is to the recording, unless that is a flight recording. */
bool side_stream(struct recording *recording, bool last, GError **error);
/* Writes what a flight recorder has collected. */
bool side_save(struct recording *recording, const char *directory, GError **error);
void side_end(struct recording *recording);

bool snapshots_set_up(struct recording *recording, GError **error);
/* Saves what a flight recorder holds. */
bool snapshots_save(struct recording *recording, const char *directory, GError **error);
/* Call these when their descriptors are readable. A snapshot that fails ends nothing. */
void snapshots_serve_request(struct recording *recording);
void snapshots_serve_trigger(struct recording *recording);
