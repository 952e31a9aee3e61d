/* SPDX-License-Identifier: MIT */
/* The kernel's records of a process's context switches, which need no module and no privilege. */
#pragma once

#include "cli/ctf/sched-events.h"
#include "cli/util/error.h"

#include <stdint.h>
#include <sys/types.h>

struct sched_record {
	uint64_t time_ns; /* CLOCK_MONOTONIC, as LTTng's */
	int32_t pid, tid;
	uint16_t kind; /* enum sched_event_id */
	uint16_t cpu;
	union {
		bool preempted;
		struct {
			int32_t ppid, ptid;
		};
		char name[16];
		uint64_t lost;
	};
};

struct perf;
typedef void perf_callback(const struct sched_record *record, void *data);

/* Watches each thread of the process, and all that they create. The error names the way out. */
struct perf *perf_create(pid_t pid, GError **error);
/* Readable when a ring is filling up. */
int perf_descriptor(const struct perf *perf);
/* Delivers the records so far; those of each CPU in order. */
void perf_drain(struct perf *perf, perf_callback *callback, void *data);
void perf_destroy(struct perf *perf);
