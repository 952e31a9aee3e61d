// SPDX-License-Identifier: MIT
/* Runs threadline-planner, unseen by the program. */
#pragma once

#include "lib/format/patch.h"
#include "lib/preload/base/base.h"

/* Notes the process's confinement as it starts, to tell later whether it has added to it. */
void planner_init(void);
/*
 * Returns NULL, or what went wrong. PLANS then has one for each target, and is for munmap().
 * Call it when shielded.
 */
const char *planner_run(const struct patch_target *targets, size_t count, struct range *plans);
