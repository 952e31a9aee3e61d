/* SPDX-License-Identifier: MIT */
/* The samples of CPU time in a trace from perf. */
#pragma once

#include "cli/read/decoder/decoder.h"
#include "cli/read/perf/maps.h"

/* The first two are those of any event of a thread. */
#define PERF_SAMPLE_FIELDS "perf_pid", "perf_tid", "perf_ip", "perf_period", "perf_callchain"

struct perf_samples *perf_samples_create(struct model *model, struct perf_maps *maps);
void perf_samples_destroy(struct perf_samples *samples);
/* For an event whose handler lists PERF_SAMPLE_FIELDS. False unless it measures CPU time. */
bool perf_samples_take(struct perf_samples *samples, const struct event *event,
		       struct thread *thread);
