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

/* Calls come in order of time. CPU_NONE changes nothing. */
void cores_observe(struct cores *cores, struct thread *thread, int cpu, int64_t time_ns);
/* Back in a span that names this core: believed unless another thread has it. */
void cores_resume(struct cores *cores, struct thread *thread, int cpu, int64_t time_ns);
void cores_leave(struct cores *cores, struct thread *thread, int64_t time_ns);
