/* SPDX-License-Identifier: MIT */
/* Finds the functions that skipped batches enter, on all cores, with no times and no stacks. */
#pragma once

#include "cli/model/model.h"
#include "cli/read/ctf/stored.h"

struct census;

struct census *census_create(struct model *model);
void census_destroy(struct census *census);

/* The batch should have CALLS entries. If it has not, or is damaged, model->skipped_damage is set.
 */
void census_add(struct census *census, struct process *process, const struct stored_batch *batch,
		uint64_t calls);
/* Makes the functions known to the model. It must come before any change of a process's mappings.
 */
void census_settle(struct census *census);
