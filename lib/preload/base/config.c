/* SPDX-License-Identifier: MIT */
/* Reads the THREADLINE_* variables. A value that makes no sense is ignored, and noted. */
#include "lib/preload/base/config.h"

#include "lib/format/names.h"
#include "lib/format/spool.h"
#include "lib/format/units.h"

/* With LTTng's headers and a few contexts, this fits the smallest sub-buffer, of 4 KiB. */
#define DEFAULT_BATCH_SIZE 3584
#define SMALLEST_BATCH_SIZE 2048
/* Keeps a threadline:filter event within the smallest sub-buffer. */
#define VALUE_MAX 2048

struct config config;

static char *keep(struct config *settings, const char *text, size_t length)
{
	char *copy = settings->text + settings->text_used;

	if (length > VALUE_MAX || length >= sizeof(settings->text) - settings->text_used)
		return NULL;
	memcpy(copy, text, length);
	copy[length] = '\0';
	settings->text_used += length + 1;
	return copy;
}

static bool add_pattern(struct config *settings, const char *glob, size_t length,
			enum verdict verdict)
{
	bool filters = verdict & ~VERDICT_ARGS;
	struct pattern *list = filters ? settings->patterns : settings->patches;
	size_t *count = filters ? &settings->pattern_count : &settings->patch_count;
	size_t room = filters ? ARRAY_SIZE(settings->patterns) : ARRAY_SIZE(settings->patches);

	if (length == 0 || *count == room)
		return false;
	glob = keep(settings, glob, length);
	if (glob)
		list[(*count)++] = (struct pattern){ .glob = glob, .verdict = verdict };
	settings->has_only |= glob && verdict == VERDICT_ONLY;
	settings->has_args |= glob && verdict == VERDICT_ARGS;
	return glob;
}

static bool add_patterns(struct config *settings, const char *list, enum verdict verdict)
{
	for (list += strspn(list, "; \n"); *list; list += strspn(list, "; \n")) {
		size_t length = strcspn(list, ";\n"), trimmed = length;

		while (list[trimmed - 1] == ' ')
			trimmed--;
		if (!add_pattern(settings, list, trimmed, verdict))
			return false;
		list += length;
	}
	return true;
}

static bool read_skip(struct config *settings, const char *value)
{
	return add_patterns(settings, value, VERDICT_SKIP);
}

static bool read_only(struct config *settings, const char *value)
{
	return add_patterns(settings, value, VERDICT_ONLY);
}

static bool read_keep(struct config *settings, const char *value)
{
	return add_patterns(settings, value, VERDICT_KEEP);
}

static bool read_patch(struct config *settings, const char *value)
{
	return add_patterns(settings, value, VERDICT_NONE);
}

static bool read_args(struct config *settings, const char *value)
{
	return add_patterns(settings, value, VERDICT_ARGS);
}

static bool read_libcalls(struct config *settings, const char *value)
{
	settings->libcalls = strcmp(value, "0") != 0;
	return true;
}

static bool read_planner(struct config *settings, const char *value)
{
	settings->planner = keep(settings, value, strlen(value));
	return settings->planner;
}

/* Those two filters drop calls that would have to be counted. */
static bool read_light(struct config *settings, const char *value)
{
	bool wanted = strcmp(value, "0") != 0;

	settings->light = wanted && !settings->min_duration_text && !settings->max_depth_text;
	return settings->light == wanted;
}

static bool read_trigger(struct config *settings, const char *value)
{
	const char *colon = strrchr(value, ':');

	return colon && units_parse_duration(colon + 1, &settings->trigger_ns) &&
	       add_pattern(settings, value, (size_t) (colon - value), VERDICT_TRIGGER);
}

static bool read_min_duration(struct config *settings, const char *value)
{
	uint64_t ns;

	if (!units_parse_duration(value, &ns))
		return false;
	settings->min_duration_text = keep(settings, value, strlen(value));
	if (settings->min_duration_text)
		settings->min_duration_ns = ns;
	return settings->min_duration_text;
}

static bool read_max_depth(struct config *settings, const char *value)
{
	uint64_t depth;

	if (!units_parse_count(value, &depth) || depth == 0)
		return false;
	settings->max_depth_text = keep(settings, value, strlen(value));
	if (settings->max_depth_text)
		settings->max_depth = (uint32_t) min_size(depth, UINT32_MAX);
	return settings->max_depth_text;
}

static bool read_batch_size(struct config *settings, const char *value)
{
	uint64_t size;

	if (!units_parse_size(value, &size) || size < SMALLEST_BATCH_SIZE || size > BATCH_SIZE_MAX)
		return false;
	settings->batch_size = (uint32_t) (size - size % sizeof(uint64_t));
	return true;
}

static bool read_clock(struct config *settings, const char *value)
{
	settings->allow_counter = strcmp(value, "monotonic") != 0;
	return !settings->allow_counter || strcmp(value, "auto") == 0;
}

static bool read_spool(struct config *settings, const char *value)
{
	settings->spool = keep(settings, value, strlen(value));
	return settings->spool;
}

static bool read_log(struct config *settings, const char *value)
{
	settings->log = keep(settings, value, strlen(value));
	return settings->log;
}

/* No event holds this value, so it may be longer than the others. */
static bool read_names(struct config *settings, const char *value)
{
	static char copy[GIVEN_NAMES_MAX + 1];
	size_t size = strlen(value) + 1;

	if (size <= sizeof(copy))
		settings->names = memcpy(copy, value, size);
	return settings->names;
}

static bool read_flight(struct config *settings, const char *value)
{
	settings->flight = strcmp(value, "0") != 0;
	return true;
}

static const struct {
	const char *name;
	bool (*read)(struct config *settings, const char *value);
	bool may_be_late;
} variables[] = {
	{ "THREADLINE_LOG", read_log, false },
	{ SPOOL_VARIABLE, read_spool, false },
	{ PLANNER_VARIABLE, read_planner, false },
	{ PATCH_VARIABLE, read_patch, false },
	{ ARGS_VARIABLE, read_args, false },
	{ LIBCALLS_VARIABLE, read_libcalls, false },
	{ "THREADLINE_FLIGHT", read_flight, false },
	{ "THREADLINE_CLOCK", read_clock, false },
	{ "THREADLINE_BATCH_SIZE", read_batch_size, false },
	{ "THREADLINE_MIN_DURATION", read_min_duration, true },
	{ "THREADLINE_MAX_DEPTH", read_max_depth, true },
	{ "THREADLINE_LIGHT", read_light, false },
	{ "THREADLINE_KEEP", read_keep, false },
	{ "THREADLINE_TRIGGER_SLOW", read_trigger, true },
	{ "THREADLINE_ONLY", read_only, true },
	{ "THREADLINE_SKIP", read_skip, true },
	{ "THREADLINE_NAMES", read_names, true },
};

static void read_variables(struct config *settings, char *(*lookup)(const char *name), bool late)
{
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value =
			!late || variables[i].may_be_late ? lookup(variables[i].name) : NULL;

		if (value && *value && !variables[i].read(settings, value) &&
		    settings->reject_count < CONFIG_REJECTS_MAX)
			settings->rejects[settings->reject_count++] = variables[i].name;
	}
}

void config_read(struct config *settings, char *(*lookup)(const char *name))
{
	settings->batch_size = DEFAULT_BATCH_SIZE;
	settings->max_depth = UINT32_MAX;
	settings->allow_counter = true;
	read_variables(settings, lookup, false);
	/* A smaller one has no room for a call's values after its stack. */
	if (settings->has_args && settings->batch_size < DEFAULT_BATCH_SIZE)
		settings->batch_size = DEFAULT_BATCH_SIZE;
	/* The tallies follow a slot of the spool's size. */
	if ((settings->spool || settings->light) && settings->batch_size > SPOOL_BATCH_SIZE_MAX)
		settings->batch_size = SPOOL_BATCH_SIZE_MAX;
}

#define OWN_FILTERS(X)       \
	X(max_depth)         \
	X(min_duration_ns)   \
	X(trigger_ns)        \
	X(min_duration_text) \
	X(max_depth_text) X(has_only) X(pattern_count) X(reject_count) X(text_used)

void config_add_late_filters(struct config *settings, char *(*lookup)(const char *name))
{
#define X(name) settings->own.name = settings->name;
	OWN_FILTERS(X)
#undef X
	read_variables(settings, lookup, true);
	for (size_t i = settings->own.pattern_count; i < settings->pattern_count; i++)
		settings->patterns[i].late = true;
}

void config_drop_late_filters(struct config *settings)
{
#define X(name) settings->name = settings->own.name;
	OWN_FILTERS(X)
#undef X
}
