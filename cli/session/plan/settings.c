/* SPDX-License-Identifier: MIT */
/* What to record, as the options and the profiles give it. */
#include "cli/session/plan/settings.h"

#include "cli/session/plan/contexts.h"
#include "cli/signatures/typed.h"
#include "cli/util/text.h"
#include "lib/format/patch.h"
#include "lib/format/units.h"

#include <lttng/constant.h>
#include <string.h>

/* Below this, LTTng's smallest sub-buffers would be larger than what was asked for. */
#define MIN_BUFFER_SIZE (8u << 10)
#define MAX_BUFFER_SIZE (UINT64_C(1) << 40)
/* Each sample copies a stack. Above this, that would be most of what the program does. */
#define MAX_SAMPLE_RATE 10000

static bool check_duration(const char *name, const char *value, GError **error)
{
	int64_t ns;

	return parse_duration(name, value, &ns, error);
}

static bool check_depth(const char *name, const char *value, GError **error)
{
	uint64_t depth;

	if (!units_parse_count(value, &depth) || depth == 0 || depth > G_MAXINT32)
		return fail_usage(error, "%s needs a whole number from 1 up, not '%s'", name,
				  value);
	return true;
}

static bool check_rate(const char *name, const char *value, GError **error)
{
	uint64_t rate;

	if (!units_parse_count(value, &rate) || rate == 0 || rate > MAX_SAMPLE_RATE)
		return fail_usage(error, "%s needs a whole number from 1 to %d, not '%s'", name,
				  MAX_SAMPLE_RATE, value);
	return true;
}

static bool check_size(const char *name, const char *value, GError **error)
{
	uint64_t bytes;

	if (!parse_size(name, value, &bytes, error))
		return false;
	if (bytes < MIN_BUFFER_SIZE || bytes > MAX_BUFFER_SIZE)
		return fail_usage(error, "%s must be between %s and %s, not '%s'", name,
				  format_size(MIN_BUFFER_SIZE).text,
				  format_size(MAX_BUFFER_SIZE).text, value);
	return true;
}

static bool check_glob(const char *name, const char *value, GError **error)
{
	if (!*value || strchr(value, ';'))
		return fail_usage(error, "%s needs one pattern such as 'parse_*', not '%s'", name,
				  value);
	return true;
}

static bool check_patch(const char *name, const char *value, GError **error)
{
	const char *at = patch_glob_end(value);

	if (at == value || *patch_pattern_end(value) || strcmp(at, "@") == 0 ||
	    strpbrk(value, ";\n"))
		return fail_usage(error,
				  "%s needs GLOB or GLOB@MODULE, such as 'parse_*' or "
				  "'deflate*@libz', not '%s'",
				  name, value);
	return true;
}

static bool check_args(const char *name, const char *value, GError **error)
{
	const char *at = patch_glob_end(value), *end = patch_pattern_end(value);

	if (at == value || at + 1 == end || strpbrk(value, ";\n"))
		return fail_usage(error,
				  "%s needs GLOB[@MODULE][=TYPES], such as 'parse_*' or "
				  "'lookup=str key, int -> ptr', not '%s'",
				  name, value);

	g_autoptr(Prototype) prototype = prototype_parse(*end ? end + 1 : "", error);

	if (!prototype)
		g_prefix_error(error, "%s '%s': ", name, value);
	return prototype;
}

static bool check_trigger(const char *name, const char *value, GError **error)
{
	const char *colon = strrchr(value, ':');

	if (!colon || colon == value)
		return fail_usage(error, "%s needs GLOB:T, such as 'handle_*:50ms', not '%s'", name,
				  value);
	return check_duration(name, colon + 1, error);
}

static bool check_event(const char *name, const char *value, GError **error)
{
	if (!*value || *value == '-' || strpbrk(value, ", \t\n") ||
	    strlen(value) >= LTTNG_SYMBOL_NAME_LEN)
		return fail_usage(error, "%s: '%s' is not the name of one event", name, value);
	return true;
}

static bool check_context(const char *name, const char *value, GError **error)
{
	if (context_type(value, false) < 0)
		return fail_usage(error, "%s: '%s' is not a user-space context", name, value);
	return true;
}

static bool check_kernel_context(const char *name, const char *value, GError **error)
{
	if (context_type(value, true) < 0)
		return fail_usage(error, "%s: '%s' is not a kernel context", name, value);
	return true;
}

static bool check_library(const char *name, const char *value, GError **error)
{
	if (!*value || strpbrk(value, ": "))
		return fail_usage(error, "%s: LD_PRELOAD cannot hold '%s'", name, value);
	return true;
}

#define AT(member) offsetof(struct settings, member)

const struct setting setting_table[] = {
	{ "kernel", SETTING_LIST, AT(kernel), check_event },
	{ "ust", SETTING_LIST, AT(ust), check_event },
	{ "jul", SETTING_LIST, AT(jul), check_event },
	{ "preload", SETTING_LIST, AT(preload), check_library },
	{ "contexts", SETTING_LIST, AT(contexts), check_context },
	{ "kernel-contexts", SETTING_LIST, AT(kernel_contexts), check_kernel_context },
	{ "buffer-size", SETTING_TEXT, AT(buffer_size), check_size },
	{ "kernel-buffer-size", SETTING_TEXT, AT(kernel_buffer_size), check_size },
	{ "direct", SETTING_FLAG, AT(direct), NULL },
	{ "lossy", SETTING_FLAG, AT(lossy), NULL },
	{ "waits", SETTING_FLAG, AT(waits), NULL },
	{ "sched", SETTING_FLAG, AT(sched), NULL },
	{ "sample", SETTING_FLAG, AT(sample), NULL },
	{ "sample-rate", SETTING_TEXT, AT(sample_rate), check_rate },
	{ "min-duration", SETTING_TEXT, AT(min_duration), check_duration },
	{ "max-depth", SETTING_TEXT, AT(max_depth), check_depth },
	{ "only", SETTING_LIST, AT(only), check_glob },
	{ "skip", SETTING_LIST, AT(skip), check_glob },
	{ "light", SETTING_FLAG, AT(light), NULL },
	{ "keep", SETTING_LIST, AT(keep), check_glob },
	{ "patch", SETTING_LIST, AT(patch), check_patch },
	{ "args", SETTING_LIST, AT(args), check_args },
	{ "libcalls", SETTING_FLAG, AT(libcalls), NULL },
	{ "flight", SETTING_TEXT, AT(flight), check_size },
	{ "trigger-slow", SETTING_TEXT, AT(trigger_slow), check_trigger },
	{ 0 },
};

const struct setting *setting_find(const char *key)
{
	for (const struct setting *setting = setting_table; setting->key; setting++)
		if (strcmp(setting->key, key) == 0)
			return setting;
	return NULL;
}

void settings_add_library_options(struct settings *settings, GOptionContext *context)
{
	const GOptionEntry entries[] = {
		{ "patch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->patch,
		  "Trace matching functions of an unmodified program or library (may repeat)",
		  "GLOB[@MODULE]" },
		{ "libcalls", 0, 0, G_OPTION_ARG_NONE, &settings->libcalls,
		  "Trace the executable's calls into shared libraries", NULL },
		{ "args", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->args,
		  "Record the arguments and results of matching functions (may repeat)",
		  "GLOB[=TYPES]" },
		{ "min-duration", 0, 0, G_OPTION_ARG_FILENAME, &settings->min_duration,
		  "Keep only the calls that last T or longer, and their callers", "T" },
		{ "max-depth", 0, 0, G_OPTION_ARG_FILENAME, &settings->max_depth,
		  "Keep only the outermost N levels of calls", "N" },
		{ "only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->only,
		  "Keep matching functions and all that they call (may repeat)", "GLOB" },
		{ "skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->skip,
		  "Drop matching functions, and keep what they call (may repeat)", "GLOB" },
		{ "light", 0, 0, G_OPTION_ARG_NONE, &settings->light,
		  "Only count the calls of functions that prove hot and tiny", NULL },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->keep,
		  "With --light, time every call of matching functions (may repeat)", "GLOB" },
		{ "waits", 0, 0, G_OPTION_ARG_NONE, &settings->waits,
		  "Trace who waits for whom on locks, conditions and joins", NULL },
		{ 0 },
	};

	g_option_context_add_main_entries(context, entries, NULL);
}

static bool check_setting(const struct settings *settings, const struct setting *setting,
			  GError **error)
{
	g_autofree char *option = g_strconcat("--", setting->key, NULL);
	void *field = setting_field(settings, setting);

	if (setting->kind == SETTING_TEXT && *(char **) field)
		return setting->check(option, *(char **) field, error);
	if (setting->kind == SETTING_LIST)
		for (char **item = *(char ***) field; item && *item; item++)
			if (!setting->check(option, *item, error))
				return false;
	return true;
}

bool settings_check(const struct settings *settings, GError **error)
{
	for (const struct setting *setting = setting_table; setting->key; setting++)
		if (!check_setting(settings, setting, error))
			return false;
	if (settings->direct && settings->min_duration)
		return fail_usage(error, "--min-duration needs the packed encoding, since a direct "
					 "entry is written before its duration is known; leave out "
					 "--direct");
	if (settings->light && (settings->min_duration || settings->max_depth))
		return fail_usage(error,
				  "--light counts every call, and --%s drops some; give only one",
				  settings->min_duration ? "min-duration" : "max-depth");
	if ((settings->patch ? g_strv_length(settings->patch) : 0) +
		    (settings->args ? g_strv_length(settings->args) : 0) >
	    PLAN_PATTERNS_MAX)
		return fail_usage(error, "--patch and --args take at most %d patterns",
				  PLAN_PATTERNS_MAX);
	if (settings->keep && !settings->light)
		return fail_usage(error, "--keep exempts functions from --light; add that");
	if (settings->sample_rate && !settings->sample)
		return fail_usage(error, "--sample-rate sets the rate of --sample; add that");
	if (settings->trigger_slow && !settings->flight)
		return fail_usage(error, "--trigger-slow saves what the flight recorder holds; "
					 "add --flight SIZE");
	return true;
}

void settings_fill_from(struct settings *settings, const struct settings *defaults)
{
	for (const struct setting *setting = setting_table; setting->key; setting++) {
		void *to = setting_field(settings, setting);
		void *from = setting_field(defaults, setting);

		if (setting->kind == SETTING_FLAG)
			*(gboolean *) to |= *(gboolean *) from;
		else if (setting->kind == SETTING_LIST)
			list_add_all(to, *(char ***) from);
		else if (!*(char **) to)
			*(char **) to = g_strdup(*(char **) from);
	}
}

bool settings_change_code(const struct settings *settings)
{
	return settings->patch || settings->libcalls || settings->args;
}

bool settings_have_filters(const struct settings *settings)
{
	return settings->min_duration || settings->max_depth || settings->only || settings->skip ||
	       settings->light;
}

uint64_t settings_size(const char *text, uint64_t fallback)
{
	uint64_t bytes;

	return text && units_parse_size(text, &bytes) ? bytes : fallback;
}

unsigned int settings_sample_rate(const struct settings *settings)
{
	uint64_t rate;

	return settings->sample_rate && units_parse_count(settings->sample_rate, &rate)
		       ? rate
		       : DEFAULT_SAMPLE_RATE;
}

void settings_deinit(struct settings *settings)
{
	for (const struct setting *setting = setting_table; setting->key; setting++) {
		if (setting->kind == SETTING_TEXT)
			g_free(*(char **) setting_field(settings, setting));
		else if (setting->kind == SETTING_LIST)
			g_strfreev(*(char ***) setting_field(settings, setting));
	}
	g_strfreev(settings->own_events);
	g_free(settings->names);
	*settings = (struct settings){ 0 };
}

bool list_has(char *const *list, const char *item)
{
	return list && g_strv_contains((const char *const *) list, item);
}

void list_add(char ***list, const char *item)
{
	if (list_has(*list, item))
		return;

	size_t length = *list ? g_strv_length(*list) : 0;

	*list = g_renew(char *, *list, length + 2);
	(*list)[length] = g_strdup(item);
	(*list)[length + 1] = NULL;
}

void list_add_all(char ***list, char *const *items)
{
	for (; items && *items; items++)
		list_add(list, *items);
}
