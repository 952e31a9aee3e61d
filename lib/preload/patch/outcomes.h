// SPDX-License-Identifier: MIT
/* What became of each module that was to be patched. Call all of these with the module lock held.
 */
#pragma once

#include "lib/format/patch.h"
#include "lib/preload/elf/file.h"
#include "lib/preload/state/facts.h"

struct outcome {
	struct outcome *next;
	uintptr_t module; /* its lowest address */
	/* These three tell it from a module that is loaded there later. */
	size_t size;
	char build_id[2 * FACTS_BUILD_ID_MAX + 1];
	struct plan_edit first_edit; /* if it has an area */
	struct range area;
	uint32_t traced, left_alone;
	bool announced;
	char problem[PLAN_PROBLEM_MAX];
	char path[FACTS_PATH_MAX];
};

/* NULL if there is no memory. */
struct outcome *outcomes_add(struct range module, const struct patch_target *target);
/* NULL if it has none. */
const struct outcome *outcomes_find(uintptr_t module);
bool outcomes_has_sites(uintptr_t module);
/* Visits the traced functions and imports of a module, with their addresses in memory. */
void outcomes_walk(uintptr_t module, bool signed_only, symbol_visitor *visit, void *data);
/* The module is gone, and its sites go too. */
void outcomes_forget(uintptr_t module);
/* Tells the sessions of them all, or else of the new ones, and which patterns have matched. */
void outcomes_announce(bool all);
