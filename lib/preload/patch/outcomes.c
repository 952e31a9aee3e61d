// SPDX-License-Identifier: MIT
/* The list of patched modules, which a state dump repeats. */
#include "lib/preload/patch/outcomes.h"

#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/output/output.h"
#include "lib/preload/patch/sites.h"
#include "lib/preload/state/process.h"

#include <sys/mman.h>

static struct outcome *outcomes;

struct outcome *outcomes_add(struct range module, const struct patch_target *target)
{
	struct outcome *outcome = pool_alloc(sizeof(*outcome));

	if (!outcome)
		return NULL;
	*outcome = (struct outcome){ .next = outcomes, .module = module.low, .size = module.size };
	memcpy(outcome->build_id, target->build_id, strlen(target->build_id));
	memcpy(outcome->path, target->path, strnlen(target->path, sizeof(outcome->path) - 1));
	outcomes = outcome;
	return outcome;
}

static struct outcome **find(uintptr_t module)
{
	struct outcome **link = &outcomes;

	while (*link && (*link)->module != module)
		link = &(*link)->next;
	return link;
}

const struct outcome *outcomes_find(uintptr_t module)
{
	return *find(module);
}

bool outcomes_has_sites(uintptr_t module)
{
	const struct outcome *outcome = *find(module);

	return outcome && outcome->traced;
}

void outcomes_walk(uintptr_t module, bool signed_only, symbol_visitor *visit, void *data)
{
	if (outcomes_has_sites(module))
		sites_walk((const uint8_t *) (*find(module))->area.low, signed_only, visit, data);
}

void outcomes_forget(uintptr_t module)
{
	struct outcome **link = find(module), *outcome = *link;

	if (!outcome)
		return;
	*link = outcome->next;
	if (outcome->area.size)
		munmap((void *) outcome->area.low, outcome->area.size);
	pool_free(outcome, sizeof(*outcome));
}

void outcomes_announce(bool all)
{
	int32_t pid = process_facts()->pid;

	for (size_t i = 0; i < config.patch_count; i++)
		if (all || config.patches[i].matched)
			EMIT(filter, .pid = pid,
			     .name = config.patches[i].verdict ? "args" : "patch",
			     .value = config.patches[i].glob, .matched = config.patches[i].matched);
	if (all && config.libcalls)
		EMIT(filter, .pid = pid, .name = "libcalls", .value = "", .matched = true);
	for (struct outcome *outcome = outcomes; outcome; outcome = outcome->next) {
		if ((all || !outcome->announced) &&
		    (outcome->traced || outcome->left_alone || *outcome->problem))
			EMIT(patched, .pid = pid, .path = outcome->path, .traced = outcome->traced,
			     .left_alone = outcome->left_alone, .problem = outcome->problem,
			     .stubs = outcome->area.low, .stubs_size = outcome->area.size);
		outcome->announced = true;
	}
}
