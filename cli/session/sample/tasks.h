/* SPDX-License-Identifier: MIT */
/* Follows the threads and processes that are sampled, and turns the kernel's records into events.
 */
#pragma once

#include "cli/os/perf.h"
#include "cli/session/sample/log.h"

/* The events are appended to ENTRIES. They point into the result, which must outlive them. */
struct tasks *tasks_create(GQueue *entries);
void tasks_destroy(struct tasks *tasks);
/* Takes a running thread and its process as /proc has them. Its creator is unknown. */
void tasks_adopt(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns);
/* A perf_callback for a struct tasks. */
void tasks_take(const struct perf_record *record, void *tasks);
/* Adds the stack of a thread that is stopped. With no REGISTERS, it is unknown. */
void tasks_take_stopped(struct tasks *tasks, pid_t pid, pid_t tid,
			const struct registers *registers);
/* How many samples the kernel has taken, the lost ones included. */
uint64_t tasks_periods(const struct tasks *tasks);
