/* SPDX-License-Identifier: MIT */
/* The Chrome export's row for each CPU, with a slice for each time that a thread ran there. */
#pragma once

#include "cli/write/chrome-file.h"
#include "cli/write/labels.h"

struct chrome_cores *chrome_cores_create(struct chrome_file *file, const struct model *model,
					 struct labels *labels);
void chrome_cores_destroy(struct chrome_cores *cores);
/* In order of time over all threads. */
void chrome_cores_change(struct chrome_cores *cores, const struct thread *thread, int64_t time_ns,
			 struct sched_event sched);
