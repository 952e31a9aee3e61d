/* SPDX-License-Identifier: MIT */
/* The runs of one batch, summed up by a worker before the model comes to that batch. */
#pragma once

#include "cli/model/run.h"
#include "cli/read/decoder/decoder.h"

struct foresight {
	/* Given. No record counts as later than the clock value `latest`. */
	struct thread *thread;
	const struct trace *trace;
	uint64_t latest;
	int64_t floor_ns; /* the thread will not be past this when the batch begins */
	GArray *words;

	/* Found, and then taken in order. */
	GArray *runs, *frames;
	guint runs_taken, frames_taken;
};

void foresight_init(struct foresight *foresight);
void foresight_deinit(struct foresight *foresight);

/* What one worker keeps from batch to batch. */
struct seer *seer_create(struct model *model);
/* For the command's own thread, after each round and at the end. */
void seer_rest(struct seer *seer);
void seer_finish(struct seer *seer);

/* For a worker. It stops at whatever is unusual, and may find no run at all. */
void foresight_find(struct foresight *foresight, struct seer *seer);

/*
 * For the command's own thread, after each record that it has played: if a run begins there, moves
 * RECORDS and the model past that, and adds its entries to CALLS. False once no run is left.
 */
bool foresight_take(struct foresight *foresight, struct model *model, struct batch_reader *records,
		    uint64_t *calls);
