/* SPDX-License-Identifier: MIT */
/* Which file holds an address, from the mappings that perf's converter keeps with --all. */
#pragma once

#include "cli/model/model.h"

struct perf_maps *perf_maps_create(struct model *model);
void perf_maps_destroy(struct perf_maps *maps);

void perf_maps_add(struct perf_maps *maps, struct process *process, uint64_t start,
		   const char *path);
void perf_maps_fork(struct perf_maps *maps, const struct process *child,
		    const struct process *parent);
/* The process's first thread has a new name, which an exec gives it before it maps anything. */
void perf_maps_note_name(struct perf_maps *maps, const struct process *process);
/* The function at ADDRESS, and those that are inlined into it there. */
const struct call_path *perf_maps_code_at(struct perf_maps *maps, const struct process *process,
					  uint64_t address);
