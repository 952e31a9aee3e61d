/* SPDX-License-Identifier: MIT */
/* Scheduling for --sched: collects the kernel's switch records and writes them as a CTF trace. */
#pragma once

#include "cli/util/error.h"

#include <stdint.h>
#include <sys/types.h>

struct sched;

/* Whether the kernel allows it. The error names the setting. */
bool sched_check(GError **error);
/* With KEEP bytes it holds only the recent past, for sched_save(). With 0 it holds everything. */
struct sched *sched_create(pid_t pid, uint64_t keep, GError **error);
int sched_descriptor(const struct sched *sched);
void sched_collect(struct sched *sched);
/* Moves what was collected to the trace below RECORDING; always give the same one. */
bool sched_stream(struct sched *sched, const char *recording, bool last, GError **error);
/* Writes the recent past as a new trace below RECORDING, and keeps it. */
bool sched_save(struct sched *sched, const char *recording, GError **error);
void sched_destroy(struct sched *sched);
