// SPDX-License-Identifier: MIT
/* Plans the patches as the library will have them planned, and tells the user. */
#include "cli/session/doctor/check-patching.h"

#include "cli/os/program.h"
#include "cli/patch/planning.h"
#include "cli/session/doctor/checks.h"
#include "cli/symbols/catalog.h"
#include "cli/util/names.h"
#include "cli/util/nearest.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OTHER_WAYS "build with -finstrument-functions, or use --sample"

#ifdef __x86_64__
#define HAS_PATCHING true
#else
#define HAS_PATCHING false
#endif

/* Tries on a page of our own code what the library does to the program's. */
static bool may_change_code(void)
{
	size_t size = (size_t) sysconf(_SC_PAGESIZE);
	void *page = (void *) ((uintptr_t) may_change_code & -size);

	return mprotect(page, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0 &&
	       mprotect(page, size, PROT_READ | PROT_EXEC) == 0;
}

static const char *obstacle(void)
{
	if (!HAS_PATCHING)
		return "that works on x86-64 only";
	if (!may_change_code())
		return "this system forbids a process to change its code, as SELinux, PaX and "
		       "systemd's MemoryDenyWriteExecute can";
	return NULL;
}

/* NULL if a function matches; otherwise the end of a message, to be freed. */
static char *advice_for(const char *glob, const struct image *image)
{
	g_autoptr(Nearest) nearest = nearest_create(glob);

	for (guint i = 0; i < image->functions->len; i++)
		if (planning_selects(
			    glob, g_array_index(image->functions, struct image_function, i).name))
			return NULL;
	for (guint i = 0; i < image->functions->len; i++) {
		g_autofree char *name =
			symbol_name(g_array_index(image->functions, struct image_function, i).name);
		g_autofree char *bare = bare_function_name(name);

		nearest_offer(nearest, bare);
	}

	g_autofree char *suggestion = nearest_suggestion(nearest);

	return g_strconcat(binary_is_stripped(image->binary)
				   ? "; it is stripped, so install its debug file"
				   : "",
			   suggestion, NULL);
}

static bool runs_programs(const struct image *image)
{
	GHashTableIter imports;
	void *name;

	for (g_hash_table_iter_init(&imports, image->imports);
	     g_hash_table_iter_next(&imports, NULL, &name);)
		if (catalog_is_launcher(name))
			return true;
	return false;
}

/* Of many, the first stands for the rest. */
static void warn_of_missing_types(const struct module_plan *plan)
{
	g_autofree char *first = NULL;
	uint64_t count = 0;

	for (guint i = 0; i < plan->choices->len; i++) {
		const struct choice *choice = &g_array_index(plan->choices, struct choice, i);

		if (choice->lacks_types && count++ == 0)
			first = symbol_name(choice->name);
	}

	g_autofree char *others =
		count > 1 ? g_strdup_printf(" and %s", counted(count - 1, "other function").text)
			  : g_strdup("");

	if (count)
		warning("--args: the types of %s%s are not known, so the values are shown as '?'; "
			"build with -g, add @MODULE for a library's function, or give them as in "
			"'NAME=int, str -> long'",
			first, others);
}

static void check_arguments(char **patterns, const char *command, const char *path,
			    const struct image *image)
{
	struct patch_target target = { ROLE_EXECUTABLE, path, path, "" };
	g_autoptr(GPtrArray) plans =
		planning_run(&(struct patch_request){ .args = patterns }, &target, 1);
	const struct module_plan *plan = plans->pdata[0];

	for (size_t i = 0; patterns[i] && !*plan->header.problem; i++) {
		const char *end = patch_glob_end(patterns[i]);
		g_autofree char *glob = g_strndup(patterns[i], end - patterns[i]);
		g_autofree char *advice =
			plan->header.matched[i] || *end == '@' ? NULL : advice_for(glob, image);

		if (advice)
			warning("--args '%s' matches no function or import of %s, and a library's needs @MODULE%s",
				glob, command, advice);
	}
	warn_of_missing_types(plan);
}

bool check_patching(const struct settings *settings, const char *command, GError **error)
{
	if (!settings_change_code(settings))
		return true;
	if (obstacle())
		return fail_with(error, STATUS_OWN_FAILURE,
				 "functions cannot be patched here: %s; " OTHER_WAYS, obstacle());

	g_autofree char *path =
		settings->patch || settings->args ? program_find(command, NULL) : NULL;
	g_autoptr(Image) image = path ? image_open(path, NULL, NULL) : NULL;

	/* A shell, or env, is only there to run the code that is meant. */
	if (!image || (binary_is_stripped(image->binary) && runs_programs(image)))
		return true;
	if (settings->args)
		check_arguments(settings->args, command, path, image);
	for (char **pattern = settings->patch; pattern && *pattern; pattern++) {
		g_autofree char *advice =
			*patch_glob_end(*pattern) ? NULL : advice_for(*pattern, image);

		if (advice)
			warning("--patch '%s' matches no function of %s, and a library's needs "
				"@MODULE%s",
				*pattern, command, advice);
	}
	return true;
}

static void explain_module(GArray *findings, const char *path, const struct module_plan *plan)
{
	uint32_t selected = plan->header.traced + plan->header.left_alone;

	if (*plan->header.problem)
		findings_add(findings, VERDICT_WARNING, "patch", OTHER_WAYS, "%s: %s", path,
			     plan->header.problem);
	if (selected)
		findings_add(findings, plan->header.traced ? VERDICT_OK : VERDICT_WARNING, "patch",
			     NULL, "%s of %s can be patched in %s",
			     format_count(plan->header.traced).text,
			     counted(selected, "function").text, path);
	for (guint i = 0; i < plan->choices->len; i++) {
		const struct choice *choice = &g_array_index(plan->choices, struct choice, i);
		g_autofree char *name =
			choice->reason || choice->lacks_types ? symbol_name(choice->name) : NULL;

		if (choice->lacks_types)
			findings_add(findings, VERDICT_NOTE, "no types", NULL,
				     "%s: its values will be unknown", name);
		else if (name && choice->size)
			findings_add(findings, VERDICT_NOTE, "left alone", NULL, "%s (%s): %s",
				     name, counted(choice->size, "byte").text, choice->reason);
		else if (name)
			findings_add(findings, VERDICT_NOTE, "left alone", NULL, "%s: %s", name,
				     choice->reason);
	}
}

static void explain_patterns(GArray *findings, char **patterns, size_t first,
			     const GPtrArray *plans)
{
	for (size_t i = 0; patterns && patterns[i]; i++) {
		bool matched = false;

		for (guint k = 0; k < plans->len; k++)
			matched |=
				((struct module_plan *) plans->pdata[k])->header.matched[first + i];
		if (!matched)
			findings_add(
				findings, VERDICT_WARNING, "patch",
				"add @MODULE for a library; give doctor a plugin's own file; install the debug file of a stripped one",
				"'%s' matches no function", patterns[i]);
	}
}

void explain_patching(GArray *findings, const struct settings *settings, const char *path)
{
	g_autoptr(GPtrArray) modules = catalog_of_program(path, NULL);
	g_autoptr(GPtrArray) real_paths = g_ptr_array_new_with_free_func(free);
	guint count = modules ? modules->len : 1;
	g_autofree struct patch_target *targets = g_new(struct patch_target, count);

	if (obstacle()) {
		findings_add(findings, VERDICT_PROBLEM, "patch", OTHER_WAYS,
			     "functions cannot be patched here: %s", obstacle());
		return;
	}
	for (guint i = 0; i < count; i++) {
		const char *name = i ? ((struct catalog_module *) modules->pdata[i])->path : path;
		char *real = realpath(name, NULL);

		g_ptr_array_add(real_paths, real);
		targets[i] = (struct patch_target){ i ? patch_library_role(name) : ROLE_EXECUTABLE,
						    name, real ? real : name, "" };
	}

	g_autoptr(GPtrArray) plans = planning_run(
		&(struct patch_request){ settings->patch, settings->libcalls, settings->args },
		targets, count);

	for (guint i = 0; i < count; i++)
		explain_module(findings, targets[i].name, plans->pdata[i]);
	explain_patterns(findings, settings->patch, 0, plans);
	explain_patterns(findings, settings->args,
			 settings->patch ? g_strv_length(settings->patch) : 0, plans);
}
