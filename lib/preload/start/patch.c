// SPDX-License-Identifier: MIT
/* Finds the modules that are new and selected, has them planned, and notes what became of each. */
#include "lib/preload/start/patch.h"

#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/patch/apply.h"
#include "lib/preload/patch/outcomes.h"
#include "lib/preload/patch/planner.h"
#include "lib/preload/patch/sites.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/state/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

/* Only the pages that are used become resident. Any more wait for the next library's start. */
#define ROUND_MAX 2048
#define RAISE "_Unwind_RaiseException"

struct round {
	bool first, one_is_loading;
	size_t count;
	struct patch_target targets[ROUND_MAX];
	struct candidate {
		struct elf_object object;
		char build_id[2 * FACTS_BUILD_ID_MAX + 1];
		char path[PATH_MAX];
	} candidates[ROUND_MAX];
};

bool patch_is_wanted(void)
{
	if (process_is_initialised())
		return config.patch_count || config.libcalls;
	return secure_getenv(PATCH_VARIABLE) || secure_getenv(ARGS_VARIABLE) ||
	       secure_getenv(LIBCALLS_VARIABLE);
}

static bool is_selected(const struct patch_target *target)
{
	for (size_t i = 0; i < config.patch_count; i++)
		if (patch_pattern_applies(config.patches[i].glob, target))
			return true;
	return false;
}

/* Another thread may have unloaded a module from this very address, and not yet have said so. */
static bool has_outcome(const struct candidate *candidate)
{
	const struct elf_object *object = &candidate->object;

	lock_acquire(&module_lock);

	const struct outcome *outcome = outcomes_find(object->extent.low);
	bool is_its_own =
		outcome && outcome->size == object->extent.size &&
		strcmp(outcome->build_id, candidate->build_id) == 0 &&
		!(outcome->area.size && patch_finds_original(object, &outcome->first_edit));

	lock_release(&module_lock);
	return is_its_own;
}

/*
 * The first round takes every module: the planner then changes libc, and looks for the definitions
 * of the executable's imports.
 */
static int consider(struct dl_phdr_info *info, size_t size, void *data)
{
	struct round *round = data;
	struct candidate *candidate = &round->candidates[round->count];
	struct patch_target *target = &round->targets[round->count];
	struct elf_object *object = &candidate->object;
	struct dl_find_object found;

	(void) size;
	elf_object_init(object, info);
	elf_build_id(object, candidate->build_id);
	/* The vDSO has a name but no file. */
	if (has_outcome(candidate) || (*object->name && !strchr(object->name, '/')))
		return 0;
	/* Another thread's dlopen() may yet fail. If not, its start code will bring us back. */
	if (!round->first && _dl_find_object((void *) object->extent.low, &found) != 0) {
		round->one_is_loading = true;
		return 0;
	}
	target->name = *object->name ? object->name : process_facts()->executable;
	target->path = realpath(target->name, candidate->path) ? candidate->path : target->name;
	target->role = *object->name ? patch_library_role(target->name) : ROLE_EXECUTABLE;
	target->build_id = candidate->build_id;
	round->count += round->first || is_selected(target);
	return round->count == ROUND_MAX;
}

/* A library with no start code was not seen when it was loaded. */
static bool may_be_running(const struct round *round, const struct elf_object *object)
{
	return !round->first && !__libc_single_threaded && !elf_imports(object, "__gmon_start__");
}

static void note_problem(struct outcome *outcome, const char *problem)
{
	memcpy(outcome->problem, problem, strnlen(problem, sizeof(outcome->problem) - 1));
}

static void carry_out(const struct round *round, const struct elf_object *object,
		      const struct plan_header *plan, struct outcome *outcome)
{
	const char *problem = NULL;

	for (size_t i = 0; i < config.patch_count; i++)
		config.patches[i].matched |= plan->matched[i];
	if (plan->site_count && may_be_running(round, object))
		problem = "it has no start code, so another thread may be running it already";
	else if (plan->site_count)
		problem = patch_apply(object, plan, &outcome->area);
	if (outcome->area.size && plan->edit_count)
		outcome->first_edit = *plan_edits(plan);
	outcome->traced = problem ? 0 : plan->traced;
	outcome->left_alone = plan->left_alone + plan->traced - outcome->traced;
	note_problem(outcome, problem ? problem : plan->problem);
	filter_learn_signed(object->extent.low);
}

/* What its patterns would have matched is not known, so none is said to have matched nothing. */
static void give_up(const struct patch_target *target, const char *problem, struct outcome *outcome)
{
	if (config.libcalls && strcmp(target->role, ROLE_EXECUTABLE) == 0)
		note_problem(outcome, problem);
	for (size_t i = 0; i < config.patch_count; i++) {
		if (patch_pattern_applies(config.patches[i].glob, target)) {
			config.patches[i].matched = true;
			note_problem(outcome, problem);
		}
	}
}

static int throws(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct elf_object object;

	(void) size, (void) unused;
	elf_object_init(&object, info);
	return elf_imports(&object, RAISE) && !elf_export(&object, RAISE);
}

/*
 * Savannah's libunwind takes a stub's CFA for its caller's stack pointer. It also stores a landing
 * pad wherever it found the return address, which would change the stub for good.
 */
static const char *judge_process(void)
{
	void *raise = elf_first_export(RAISE);

	if (sites_would_be_refused())
		return "the processor checks this process's return addresses";
	if (raise && raise == elf_first_export("__libunwind" RAISE) &&
	    dl_iterate_phdr(throws, NULL))
		return "the process throws exceptions with libunwind.so.8; try LD_PRELOAD=libgcc_s.so.1";
	return NULL;
}

static void patch_round(const struct round *round)
{
	struct range plans;
	const char *problem = judge_process();

	if (!problem)
		problem = planner_run(round->targets, round->count, &plans);

	const struct plan_header *plan = problem ? NULL : (const struct plan_header *) plans.low;

	lock_acquire(&module_lock);
	for (size_t i = 0; i < round->count; i++, plan = problem ? NULL : plan_end(plan)) {
		const struct elf_object *object = &round->candidates[i].object;

		/* The list may have it already, with no sites; or one that has gone. */
		if (!round->first &&
		    ((!problem && plan->site_count) || outcomes_find(object->extent.low)))
			modules_drop(object->extent);

		struct outcome *outcome = outcomes_add(object->extent, &round->targets[i]);

		if (outcome && !problem)
			carry_out(round, object, plan, outcome);
		else if (outcome)
			give_up(&round->targets[i], problem, outcome);
	}
	if (process_has_started())
		outcomes_announce(false);
	lock_release(&module_lock);
	if (!problem)
		munmap((void *) plans.low, plans.size);
}

static int read_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
	(void) size;
	*(unsigned long long *) loads = info->dlpi_adds;
	return 1;
}

static void patch_unseen(void)
{
	static unsigned long long seen_loads;
	unsigned long long loads = 0;

	dl_iterate_phdr(read_loads, &loads);

	struct round *round = loads != seen_loads ? pages_alloc(sizeof(*round)) : NULL;

	if (!round)
		return;
	round->first = !seen_loads;
	if (round->first)
		planner_init();
	dl_iterate_phdr(consider, round);
	if (round->count < ROUND_MAX && !round->one_is_loading)
		seen_loads = loads;
	if (round->count)
		patch_round(round);
	pages_free(round, sizeof(*round));
}

/* The constructors of the libraries that a program starts with run without the loader's lock. */
void patch_new_modules(void)
{
	lock_acquire(&scan_lock);
	patch_unseen();
	lock_release(&scan_lock);
}
