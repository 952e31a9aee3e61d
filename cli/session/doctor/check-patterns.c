/* SPDX-License-Identifier: MIT */
/* Finds the patterns that match nothing, and the names that they may have meant. */
#include "cli/session/doctor/check-patterns.h"

#include "cli/os/program.h"
#include "cli/session/plan/environment.h"
#include "cli/symbols/catalog.h"
#include "cli/util/names.h"
#include "cli/util/nearest.h"
#include "cli/util/text.h"
#include "lib/format/names.h"

#include <fnmatch.h>
#include <string.h>

/* How a Rust symbol in the older scheme ends: "17h", sixteen digits of a hash, and "E". */
#define RUST_HASH_LENGTH 20

struct pattern {
	const char *option;
	char *glob;
	bool matched;
};

struct subject {
	const char *label;
	GPtrArray *modules;
	bool instrumented, demangles, hides_events, opens_more, uses_lttng;
};

static void pattern_clear(void *data)
{
	g_free(((struct pattern *) data)->glob);
}

static void add_patterns(GArray *patterns, const char *option, char *const *globs)
{
	for (; globs && *globs; globs++)
		g_array_append_vals(patterns, &(struct pattern){ option, g_strdup(*globs), false },
				    1);
}

static GArray *function_patterns(const struct settings *settings)
{
	GArray *patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern));
	const char *trigger = settings->trigger_slow;
	g_autofree char *slow =
		trigger ? g_strndup(trigger, strrchr(trigger, ':') - trigger) : NULL;

	g_array_set_clear_func(patterns, pattern_clear);
	add_patterns(patterns, "--only", settings->only);
	add_patterns(patterns, "--skip", settings->skip);
	add_patterns(patterns, "--keep", settings->keep);
	add_patterns(patterns, "--trigger-slow", (char *[]){ slow, NULL });
	return patterns;
}

static bool is_programs_own(const struct subject *subject, const struct catalog_module *module)
{
	return module->instrumented || module == subject->modules->pdata[0];
}

static void sum_up(struct subject *subject)
{
	for (guint i = 0; i < subject->modules->len; i++) {
		const struct catalog_module *module = subject->modules->pdata[i];

		subject->instrumented |= module->instrumented;
		subject->demangles |= module->demangles;
		subject->hides_events |= module->hides_events;
		if (!is_programs_own(subject, module))
			continue;
		subject->uses_lttng |= module->uses_lttng;
		/* lttng-ust's header calls dlopen() in every file that has a tracepoint. */
		subject->opens_more |=
			module->runs_programs || (module->opens_libraries && !module->uses_lttng);
	}
}

/* __cxa_demangle() leaves a Rust symbol mangled, or leaves its hash in the name. */
static bool needs_given_name(const struct subject *subject, const char *symbol, size_t length)
{
	if (!g_str_has_prefix(symbol, "_Z"))
		return g_str_has_prefix(symbol, "_R");
	return !subject->demangles || (length > RUST_HASH_LENGTH &&
				       g_str_has_prefix(symbol + length - RUST_HASH_LENGTH, "17h"));
}

/* Returns how many of the patterns matched for the first time. NAMES may be NULL. */
static guint try_symbol(GArray *patterns, const char *text, GString *names)
{
	g_autofree char *symbol = g_strndup(text, symbol_length(text));
	g_autofree char *name = symbol_name(symbol);
	struct function_names forms;
	bool any = false;
	guint first = 0;

	function_names_init(&forms, symbol, name);
	for (guint i = 0; i < patterns->len; i++) {
		struct pattern *pattern = &g_array_index(patterns, struct pattern, i);

		if (!function_names_match(&forms, pattern->glob))
			continue;
		first += !pattern->matched;
		pattern->matched = any = true;
	}
	function_names_deinit(&forms);
	if (any && names && names->len <= GIVEN_NAMES_MAX)
		g_string_append_printf(names, "%s %s\n", symbol, name);
	return first;
}

/* Marks the patterns that match, and returns the value for THREADLINE_NAMES. */
static char *try_patterns(const struct subject *subject, GArray *patterns)
{
	g_autoptr(GString) names = g_string_new(NULL);
	guint unmatched = patterns->len;

	for (guint i = 0; i < subject->modules->len; i++) {
		const struct catalog_module *module = subject->modules->pdata[i];

		for (guint k = 0; k < module->functions->len; k++) {
			const char *symbol = module->functions->pdata[k];
			bool needed = is_programs_own(subject, module) &&
				      needs_given_name(subject, symbol, symbol_length(symbol));

			if (needed || unmatched > 0)
				unmatched -= try_symbol(patterns, symbol, needed ? names : NULL);
		}
	}
	if (names->len > GIVEN_NAMES_MAX) {
		warning("%s cannot demangle its own symbols, and the patterns match over %s of names, "
			"so only mangled ones such as '_ZN5store*' will work",
			subject->label, format_size(GIVEN_NAMES_MAX).text);
		return NULL;
	}
	return names->len > 0 ? g_strdup(names->str) : NULL;
}

static void tell(const struct subject *subject, const char *option, const char *glob,
		 const char *noun, const char *advice)
{
	if (subject->opens_more)
		notice("%s '%s' matches no %s of %s, but may in what it loads or runs%s", option,
		       glob, noun, subject->label, advice);
	else
		warning("%s '%s' matches no %s of %s or its libraries%s", option, glob, noun,
			subject->label, advice);
}

static void tell_of_function(const struct subject *subject, const struct pattern *pattern)
{
	g_autoptr(Nearest) nearest = nearest_create(pattern->glob);
	const struct catalog_module *stripped = NULL;

	for (guint i = 0; i < subject->modules->len; i++) {
		const struct catalog_module *module = subject->modules->pdata[i];

		if (!module->instrumented)
			continue;
		if (module->stripped)
			stripped = module;
		for (guint k = 0; k < module->functions->len; k++) {
			g_autofree char *name = symbol_name(module->functions->pdata[k]);
			g_autofree char *bare = bare_function_name(name);

			nearest_offer(nearest, bare);
		}
	}

	g_autofree char *suggestion = nearest_suggestion(nearest);
	g_autofree char *advice =
		stripped ? g_strdup_printf("; %s is stripped, and filters need its symbol table%s",
					   stripped->path, suggestion)
			 : g_strdup(suggestion);

	tell(subject, pattern->option, pattern->glob, "function", advice);
}

static void check_event(const struct subject *subject, const char *glob)
{
	g_autoptr(Nearest) nearest = nearest_create(glob);

	for (guint i = 0; i < subject->modules->len; i++) {
		const GPtrArray *events =
			((const struct catalog_module *) subject->modules->pdata[i])->events;

		for (guint k = 0; k < events->len; k++) {
			if (fnmatch(glob, events->pdata[k], 0) == 0)
				return;
			nearest_offer(nearest, events->pdata[k]);
		}
	}

	g_autofree char *suggestion = nearest_suggestion(nearest);

	tell(subject, "-e", glob, "tracepoint", suggestion);
}

/* With events, the library brings lttng-ust and its tracepoints along. */
static GPtrArray *modules_of(const char *command, const struct settings *settings)
{
	g_autofree char *path = program_find(command, NULL);
	g_autofree char *library =
		settings->own_events ? library_find("libthreadline.so", NULL) : NULL;
	g_auto(GStrv) preloads = NULL;

	list_add_all(&preloads, (char *[]){ library, NULL });
	list_add_all(&preloads, settings->preload);
	return path ? catalog_of_program(path, preloads) : NULL;
}

void check_patterns(struct settings *settings, const char *command, pid_t pid)
{
	char *const *events = settings->own_events;
	bool patches = settings_change_code(settings);
	g_autoptr(GArray) patterns = function_patterns(settings);

	if ((patterns->len == 0 && !events) || (!command && !pid))
		return;

	g_autoptr(GPtrArray) modules =
		command ? modules_of(command, settings) : catalog_of_process(pid);
	g_autofree char *process = g_strdup_printf("process %d", (int) pid);
	struct subject subject = { .label = command ? command : process, .modules = modules };

	if (!modules)
		return;
	sum_up(&subject);
	/* Like sh, env or python, it is only there to run the code that is meant. */
	if (subject.opens_more && !subject.instrumented && !subject.uses_lttng && !patches)
		return;
	if (patterns->len > 0)
		settings->names = try_patterns(&subject, patterns);
	/* Patches also reach imports, and the functions that only a debug file names. */
	for (guint i = 0; i < patterns->len && !patches; i++)
		if (!g_array_index(patterns, struct pattern, i).matched)
			tell_of_function(&subject, &g_array_index(patterns, struct pattern, i));
	for (; events && *events && !subject.hides_events; events++)
		check_event(&subject, *events);
}
