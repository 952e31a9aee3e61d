/* SPDX-License-Identifier: MIT */
/*
 * Turns the cpu column into scheduling events. A thread runs on a core from the row that says so
 * until its calls end or another thread is seen there. Why it stopped is never known.
 */
#pragma once

#include "cli/read/import/log.h"

struct cores {
	struct model *model;
	struct thread *running[LOG_MAX_CPU + 1];
	int16_t *cpu_of; /* by thread id */
};

struct cores *cores_create(struct model *model, size_t thread_count);
void cores_destroy(struct cores *cores);
typedef struct cores Cores;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cores, cores_destroy)

/* Call these three in order of time. A row shows THREAD on CPU; CPU_NONE changes nothing. */
void cores_observe(struct cores *cores, struct thread *thread, int cpu, int64_t time_ns);
/*
 * THREAD returns to a caller whose row named CPU. That row tells of the caller's start, so the
 * thread is put back on CPU only if no other thread was seen there since and is still on it.
 */
void cores_resume(struct cores *cores, struct thread *thread, int cpu, int64_t time_ns);
void cores_leave(struct cores *cores, struct thread *thread, int64_t time_ns);
