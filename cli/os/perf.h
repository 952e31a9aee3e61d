/* SPDX-License-Identifier: MIT */
/* Records from perf_event_open(2), of chosen processes and all that they create. */
#pragma once

#include "cli/util/error.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

struct perf_record {
	uint32_t type; /* PERF_RECORD_...; for PERF_RECORD_LOST, only `lost` says how many */
	uint16_t misc; /* of its header */
	uint16_t cpu;
	uint64_t time_ns; /* CLOCK_MONOTONIC, as LTTng's */
	int32_t pid, tid; /* that ran */
	uint64_t source;  /* which of the events that were opened it comes from */
	const void *body; /* the rest, as perf_event_open(2) has it */
	size_t size;
	uint64_t lost;
};

/* The bodies of PERF_RECORD_FORK and PERF_RECORD_EXIT, and of PERF_RECORD_COMM. */
struct perf_task {
	int32_t pid, ppid, tid, ptid;
};

struct perf_name {
	int32_t pid, tid;
	char text[];
};

struct perf;
typedef void perf_callback(const struct perf_record *record, void *data);

/*
 * WANTED is a software event; births, ends and names are always added. Each CPU gets a ring of
 * RING_SIZE, or less if no more may be locked.
 */
struct perf *perf_create(const struct perf_event_attr *wanted, size_t ring_size);
void perf_destroy(struct perf *perf);
/* Whether the kernel allows such an event on our own processes. The errors name the way out. */
bool perf_allows(const struct perf_event_attr *wanted, GError **error);
/* A thread that is born meanwhile may be watched twice, by events of different `source`. */
bool perf_watch(struct perf *perf, pid_t pid, GError **error);
/* Readable when a ring is filling up. */
int perf_descriptor(const struct perf *perf);
/* Delivers the records so far, in order of time. A record lasts until the callback returns. */
void perf_drain(struct perf *perf, perf_callback *callback, void *data);
/* What the events have counted so far, also in threads that have ended. */
uint64_t perf_count(const struct perf *perf);
/* The largest power of two that this user may lock for each CPU's ring. */
size_t perf_ring_budget(void);
