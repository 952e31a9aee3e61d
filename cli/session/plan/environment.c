/* SPDX-License-Identifier: MIT */
/* The environment that loads the library into a program and configures it. */
#include "cli/session/plan/environment.h"

#include "cli/os/files.h"
#include "lib/format/patch.h"

#include <string.h>

char *library_find(const char *name, GError **error)
{
	static const char *const directories[] = { "lib/threadline", "lib" };

	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *relative = g_build_filename(directories[i], name, NULL);
		g_autofree char *path = find_installed(relative);

		if (!path)
			continue;
		if (!strpbrk(path, ": "))
			return g_steal_pointer(&path);
		g_set_error(error, THREADLINE_ERROR, STATUS_FAILED,
			    "LD_PRELOAD cannot hold '%s'; move Threadline to a path with no space "
			    "or colon",
			    path);
		return NULL;
	}
	g_set_error(error, THREADLINE_ERROR, STATUS_FAILED,
		    "%s is not in ../lib or ../lib/threadline, seen from the threadline command; "
		    "run 'make', or install Threadline again",
		    name);
	return NULL;
}

static bool add_library(char ***libraries, const char *name, GError **error)
{
	g_autofree char *path = library_find(name, error);

	if (path)
		list_add(libraries, path);
	return path != NULL;
}

void environment_add(char ***additions, const char *name, const char *value)
{
	if (value)
		*additions = g_environ_setenv(*additions, name, value, true);
}

static void add_list(char ***additions, const char *name, const char *separator, char **items)
{
	g_autofree char *value = items ? g_strjoinv(separator, items) : NULL;

	environment_add(additions, name, value);
}

static void add_race_suppressions(char ***additions)
{
	g_autofree char *path = library_find("tsan.supp", NULL);
	g_autofree char *option = path ? g_strdup_printf("suppressions=\"%s\"", path) : NULL;

	environment_add(additions, "TSAN_OPTIONS", option);
}

static bool add_for_patching(char ***additions, const struct settings *settings, GError **error)
{
	g_autofree char *planner = library_find("threadline-planner", error);

	environment_add(additions, PLANNER_VARIABLE, planner);
	add_list(additions, PATCH_VARIABLE, ";", settings->patch);
	add_list(additions, ARGS_VARIABLE, ";", settings->args);
	environment_add(additions, LIBCALLS_VARIABLE, settings->libcalls ? "1" : NULL);
	return planner != NULL;
}

static void add_for_session(char ***additions, const struct plan *plan)
{
	g_autofree char *batch_size = g_strdup_printf("%" G_GUINT64_FORMAT, plan->batch_size);

	if (plan->has_applications && !g_getenv("LTTNG_UST_REGISTER_TIMEOUT"))
		environment_add(additions, "LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS);
	if (plan->batch_size)
		environment_add(additions, "THREADLINE_BATCH_SIZE", batch_size);
}

void environment_add_filters(char ***additions, const struct settings *settings)
{
	environment_add(additions, "THREADLINE_MIN_DURATION", settings->min_duration);
	environment_add(additions, "THREADLINE_MAX_DEPTH", settings->max_depth);
	add_list(additions, "THREADLINE_ONLY", ";", settings->only);
	add_list(additions, "THREADLINE_SKIP", ";", settings->skip);
	environment_add(additions, "THREADLINE_TRIGGER_SLOW", settings->trigger_slow);
	environment_add(additions, "THREADLINE_NAMES", settings->names);
}

char **environment_additions(const struct settings *settings, const struct plan *plan,
			     GError **error)
{
	g_auto(GStrv) libraries = NULL;
	g_auto(GStrv) additions = NULL;
	bool needs_lttng = !plan || plan->has_applications;

	if (!add_library(&libraries, needs_lttng ? "libthreadline.so" : "libthreadline-bare.so",
			 error) ||
	    (settings->waits && !add_library(&libraries, "libthreadline-waits.so", error)))
		return NULL;
	if (settings_change_code(settings) && !add_for_patching(&additions, settings, error))
		return NULL;
	list_add_all(&libraries, settings->preload);
	add_list(&additions, "LD_PRELOAD", ":", libraries);
	/* AddressSanitizer otherwise refuses to start behind a preloaded library. */
	environment_add(&additions, "ASAN_OPTIONS", "verify_asan_link_order=0");
	if (!needs_lttng)
		add_race_suppressions(&additions);
	/* A permission only: the session decides whether a full buffer blocks. */
	if (needs_lttng)
		environment_add(&additions, "LTTNG_UST_ALLOW_BLOCKING", "1");
	environment_add_filters(&additions, settings);
	environment_add(&additions, "THREADLINE_LIGHT", settings->light ? "1" : NULL);
	add_list(&additions, "THREADLINE_KEEP", ";", settings->keep);
	if (plan)
		add_for_session(&additions, plan);
	return g_steal_pointer(&additions);
}

bool environment_extends(const char *name)
{
	return strcmp(name, "LD_PRELOAD") == 0 || strcmp(name, "ASAN_OPTIONS") == 0 ||
	       strcmp(name, "TSAN_OPTIONS") == 0;
}

char **environment_build(char *const *additions)
{
	char **environment = g_get_environ();

	for (; *additions; additions++) {
		g_auto(GStrv) parts = g_strsplit(*additions, "=", 2);
		const char *own = environment_extends(parts[0]) ? g_getenv(parts[0]) : NULL;
		g_autofree char *value = g_strjoin(":", parts[1], own && *own ? own : NULL, NULL);

		environment = g_environ_setenv(environment, parts[0], value, true);
	}
	return environment;
}
