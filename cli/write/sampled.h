/* SPDX-License-Identifier: MIT */
/* What the exports share about samples. */
#pragma once

#include "cli/write/exporter.h"
#include "cli/write/sorter.h"

/* Ends the name of the row on which a thread's samples are drawn. */
#define SAMPLED_ROW_SUFFIX " (sampled)"

/* For a format that holds either calls or samples. Tells the user which, if there are samples. */
bool export_shows_samples(const struct export_options *options, const struct model *model,
			  bool has_calls);

/*
 * For viewers that can draw only calls. A stretch is a frame that consecutive samples of a thread
 * share, and the sorter replays each as an enter and a leave. They belong on rows of their own.
 */
struct stretches {
	struct sorter sorter;
	GPtrArray *chains; /* by thread id */
};

/* As sorter_init(). */
bool stretches_init(struct stretches *stretches, const char *directory, GError **error);
void stretches_deinit(struct stretches *stretches);
void stretches_add(struct stretches *stretches, struct thread *thread, const struct point *point);
/* After the last sample, and before any replay. */
void stretches_finish(struct stretches *stretches);
