// SPDX-License-Identifier: MIT
/* Selects functions and imports, and sees that no call is traced twice. */
#include "cli/patch/planning.h"

#include "cli/patch/arguments.h"
#include "cli/patch/libcalls.h"
#include "cli/util/names.h"

#include <string.h>

#define NEEDED_BY_US "Threadline itself runs on it; --libcalls traces the calls into it"

struct planning {
	const struct patch_request *request;
	GHashTable *traced_names; /* of the libraries' functions that get a frame anyway */
	struct arguments arguments;
	/* Of the module in hand. */
	struct module_plan *plan;
	char *globs[PLAN_PATTERNS_MAX]; /* NULL where the pattern is for another module */
	const struct image *image;
	struct targets *targets;
};

/* A compiler's copies of "parse", such as "parse.isra.0", go by its name too. */
bool planning_selects(const char *glob, const char *symbol)
{
	if (strcmp(glob, "*") == 0 || pattern_matches_symbol(glob, symbol))
		return true;

	g_autofree char *original = g_strndup(symbol, strcspn(symbol, "."));

	return strchr(symbol, '.') && pattern_matches_symbol(glob, original);
}

/* The linker adds these to every module. They are no part of what a user means by '*'. */
static bool is_start_code(const char *symbol)
{
	return g_strv_contains((const char *[]){ "_start", "_init", "_fini", "frame_dummy",
						 "register_tm_clones", "deregister_tm_clones",
						 "__do_global_dtors_aux", "_dl_relocate_static_pie",
						 NULL },
			       symbol);
}

static bool is_selected(struct planning *planning, const char *symbol)
{
	bool selected = false;

	if (is_start_code(symbol))
		return false;
	for (size_t i = 0; planning->request->patterns && planning->request->patterns[i]; i++)
		if (planning->globs[i] && planning_selects(planning->globs[i], symbol))
			selected = planning->plan->header.matched[i] = true;
	return selected;
}

static bool is_wanted_for_anything(struct planning *planning, const char *symbol)
{
	bool selected = is_selected(planning, symbol);

	/* A clone's hooks name its original, so they could not be told from another call's. */
	if (is_start_code(symbol) ||
	    (symbol_is_clone(symbol) && binary_is_instrumented(planning->image->binary)))
		return selected;
	return arguments_select(&planning->arguments, symbol) || selected;
}

static bool traces_imports(const struct planning *planning)
{
	return planning->request->libcalls || planning->request->args;
}

/* dlopen() and dlsym() search as their caller would, and a patched function may jump to them. */
static bool needs_true_caller(const char *symbol)
{
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));

	return g_strv_contains((const char *[]){ "dlopen", "dlmopen", "dlsym", "dlvsym", NULL },
			       name);
}

/* The first name of each function for which WANTED holds of any name. */
static GPtrArray *pick_functions(struct planning *planning,
				 bool (*wanted)(struct planning *planning, const char *symbol))
{
	const GArray *functions = planning->image->functions;
	GPtrArray *picked = g_ptr_array_new();
	struct image_function *first = NULL;

	for (guint i = 0; i < functions->len; i++) {
		struct image_function *function =
			&g_array_index(functions, struct image_function, i);

		if (i == 0 || first->address != function->address)
			first = function;
		if (!is_cold_part(function) && wanted(planning, function->name) &&
		    !(picked->len && picked->pdata[picked->len - 1] == first))
			g_ptr_array_add(picked, first);
	}
	return picked;
}

static void note_traced(struct planning *planning, const struct image_function *function)
{
	const GArray *functions = planning->image->functions;
	const struct image_function *end =
		(struct image_function *) functions->data + functions->len;

	for (const struct image_function *name = function;
	     traces_imports(planning) && name < end && name->address == function->address; name++)
		g_hash_table_add(planning->traced_names, g_strdup(name->name));
}

static void plan_function(struct planning *planning, const struct image_function *function,
			  const struct study *study)
{
	const struct argument_pattern *pattern =
		arguments_of_function(&planning->arguments, function);
	/* Every instrumented function does, for its hooks. */
	bool reads_return_address = study->reads_return_address && !study->is_instrumented;
	struct displaced displaced;

	if (study->is_instrumented && (!pattern || symbol_is_clone(function->name)))
		return;

	const char *reason =
		entry_judge(planning->image, planning->targets, function->name, study, &displaced);

	if (!reason)
		module_plan_add_entry(planning->plan, function,
				      reads_return_address ? SITE_REVEAL : SITE_TRACED, &displaced);
	if (!reason && reads_return_address)
		reason = "it reads its own return address";
	if (!reason)
		note_traced(planning, function);
	module_plan_choose(planning->plan, function->name, study->end - study->start, reason);
	if (!reason && pattern)
		arguments_sign(&planning->arguments, pattern, function, function->name);
}

/* All are studied before any is judged, so that each stretch of code is decoded once. */
static void plan_functions(struct planning *planning)
{
	g_autoptr(GPtrArray) picked = pick_functions(planning, is_wanted_for_anything);
	g_autofree struct study *studies = g_new(struct study, picked->len);

	for (guint i = 0; i < picked->len; i++)
		studies[i] = study_function(planning->image, planning->targets, picked->pdata[i]);
	for (guint i = 0; i < picked->len; i++)
		plan_function(planning, picked->pdata[i], &studies[i]);
}

static bool is_any(struct planning *planning, const char *symbol)
{
	(void) planning, (void) symbol;
	return true;
}

static void note_instrumented(struct planning *planning)
{
	g_autoptr(GPtrArray) all = pick_functions(planning, is_any);

	for (guint i = 0; i < all->len; i++) {
		const struct image_function *function = all->pdata[i];
		struct study study = study_function(planning->image, planning->targets, function);

		if (!study.is_instrumented || module_plan_has_entry(planning->plan, study.entry))
			continue;
		note_traced(planning, function);
		plan_function(planning, function, &study);
	}
}

static bool is_loader_function(struct planning *planning, const char *symbol)
{
	(void) planning;
	return g_str_has_prefix(symbol, "dl") && needs_true_caller(symbol);
}

static void plan_libc(struct planning *planning)
{
	g_autoptr(GPtrArray) picked = pick_functions(planning, is_loader_function);
	struct displaced displaced;

	for (guint i = 0; i < picked->len; i++) {
		const struct image_function *function = picked->pdata[i];
		struct study study = study_function(planning->image, planning->targets, function);
		const char *reason = entry_judge(planning->image, planning->targets, function->name,
						 &study, &displaced);

		if (reason)
			g_snprintf(planning->plan->header.problem, PLAN_PROBLEM_MAX,
				   "%s may mistake a patched caller, as %s", function->name,
				   reason);
		else
			module_plan_add_entry(planning->plan, function, SITE_REVEAL, &displaced);
	}
}

static void refuse_selected(struct planning *planning)
{
	g_autoptr(GPtrArray) picked = pick_functions(planning, is_selected);

	for (guint i = 0; i < picked->len; i++) {
		const struct image_function *function = picked->pdata[i];

		module_plan_choose(planning->plan, function->name, function->size, NEEDED_BY_US);
	}
	if (picked->len)
		g_strlcpy(planning->plan->header.problem, NEEDED_BY_US, PLAN_PROBLEM_MAX);
}

static void plan_imports(struct planning *planning, const GArray *exits)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < exits->len; i++) {
		uint64_t slot = g_array_index(exits, struct instruction, i).memory;
		const char *name = image_import_at(planning->image, slot);

		if (!g_hash_table_add(seen, GSIZE_TO_POINTER(slot)) || libcalls_is_plumbing(name) ||
		    g_hash_table_contains(planning->traced_names, name))
			continue;

		bool libcalls = planning->request->libcalls;
		const struct argument_pattern *pattern =
			arguments_of_import(&planning->arguments, name, libcalls);

		if (!libcalls && !pattern)
			continue;
		module_plan_choose(planning->plan, name, 0, libcalls_objection(name));
		if (libcalls_objection(name))
			continue;
		module_plan_add_import(planning->plan, slot, name);
		if (pattern)
			arguments_sign(&planning->arguments, pattern, NULL, name);
	}
}

static void plan_executable(struct planning *planning)
{
	g_autoptr(GArray) exits = traces_imports(planning) ? libcalls_find(planning->image) : NULL;

	if (exits)
		plan_imports(planning, exits);
	plan_functions(planning);
	for (guint i = 0; exits && i < exits->len; i++)
		if (module_plan_has_import(planning->plan,
					   g_array_index(exits, struct instruction, i).memory))
			module_plan_redirect(planning->plan,
					     &g_array_index(exits, struct instruction, i));
}

static bool has_role(const struct patch_target *target, const char *role)
{
	return strcmp(target->role, role) == 0;
}

static void plan_by_role(struct planning *planning, const struct patch_target *target)
{
	if (has_role(target, ROLE_EXECUTABLE))
		plan_executable(planning);
	else if (has_role(target, ROLE_LIBRARY))
		plan_functions(planning);
	else
		refuse_selected(planning);
	if (has_role(target, ROLE_LIBC))
		plan_libc(planning);
	if (has_role(target, ROLE_LIBRARY) && traces_imports(planning) &&
	    binary_is_instrumented(planning->image->binary))
		note_instrumented(planning);
}

/* False if no pattern is for this module. "@*" is not taken to mean what cannot be patched. */
static bool choose_globs(struct planning *planning, const struct patch_target *target)
{
	char **patterns = planning->request->patterns;
	bool any = false, is_ours = has_role(target, ROLE_LIBC) || has_role(target, ROLE_TRACER);

	for (size_t i = 0; patterns && patterns[i]; i++) {
		const char *end = patch_glob_end(patterns[i]);

		g_clear_pointer(&planning->globs[i], g_free);
		if (patch_pattern_applies(patterns[i], target) && !(is_ours && !strcmp(end, "@*")))
			planning->globs[i] = g_strndup(patterns[i], end - patterns[i]);
		any |= planning->globs[i] != NULL;
	}
	return any;
}

static void plan_module(struct planning *planning, const struct patch_target *target,
			struct module_plan *plan)
{
	bool libcalls = traces_imports(planning);
	bool is_wanted = choose_globs(planning, target) ||
			 (has_role(target, ROLE_LIBRARY) &&
			  arguments_name_module(&planning->arguments, target)) ||
			 has_role(target, ROLE_LIBC) ||
			 (libcalls && has_role(target, ROLE_EXECUTABLE));
	g_autoptr(GError) error = NULL;

	if (!is_wanted && !(libcalls && has_role(target, ROLE_LIBRARY)))
		return;

	g_autoptr(Image) image =
		image_open(target->path, *target->build_id ? target->build_id : NULL, &error);

	if (!is_wanted && !(image && binary_is_instrumented(image->binary)))
		return;
	if (!image) {
		g_strlcpy(plan->header.problem, error->message, PLAN_PROBLEM_MAX);
	} else if (image->objection) {
		g_strlcpy(plan->header.problem, image->objection, PLAN_PROBLEM_MAX);
	} else {
		planning->plan = plan;
		planning->image = image;
		planning->targets = targets_create(image);
		arguments_begin_module(&planning->arguments, target, image, plan);
		plan_by_role(planning, target);
		signatures_forget_file(&plan->signatures);
		targets_destroy(planning->targets);
	}
}

GPtrArray *planning_run(const struct patch_request *request, const struct patch_target *targets,
			size_t count)
{
	GPtrArray *plans = g_ptr_array_new_with_free_func((GDestroyNotify) module_plan_destroy);
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct planning planning = { .request = request, .traced_names = names };

	arguments_init(&planning.arguments, request->args,
		       request->patterns ? g_strv_length(request->patterns) : 0);
	for (size_t i = 0; i < count; i++)
		g_ptr_array_add(plans, module_plan_create());
	/* The executable is the first, and its plan depends on those of its libraries. */
	for (size_t i = count; i-- > 0;)
		plan_module(&planning, &targets[i], plans->pdata[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(planning.globs); i++)
		g_free(planning.globs[i]);
	arguments_deinit(&planning.arguments);
	return plans;
}
