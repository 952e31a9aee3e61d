/* SPDX-License-Identifier: MIT */
/* What to record, as the options and the profiles give it. */
#pragma once

#include "cli/util/error.h"

#include <stddef.h>
#include <stdint.h>

/* Not a round number, lest the samples keep step with a timer of the program's. */
#define DEFAULT_SAMPLE_RATE 999

/* Quantities stay as they were typed, since the library parses them again. NULL is unset. */
struct settings {
	gboolean direct, lossy, light, waits, sched, libcalls;
	char *min_duration, *max_depth;
	char **only, **skip, **keep, **patch, **args;
	char *flight, *trigger_slow;
	char *buffer_size, *kernel_buffer_size;
	char **ust, **kernel, **jul; /* event names */
	char **contexts, **kernel_contexts;
	char **preload;
	gboolean sample;
	char *sample_rate;

	/* These two are not in the table. */
	char **own_events; /* those of `ust` that were given with -e */
	char *names;       /* for THREADLINE_NAMES, from check_patterns() */
};

enum setting_kind {
	SETTING_FLAG,
	SETTING_TEXT,
	SETTING_LIST,
};

struct setting {
	const char *key; /* in a profile, and after "--" where there is an option */
	enum setting_kind kind;
	size_t offset;
	/* Of the text, or of one item. NAME is how the user spelled the setting. */
	bool (*check)(const char *name, const char *value, GError **error);
};

/* Ends with a NULL key. */
extern const struct setting setting_table[];

const struct setting *setting_find(const char *key);

static inline void *setting_field(const struct settings *settings, const struct setting *setting)
{
	return (char *) settings + setting->offset;
}

/* The options that act inside the library, which `record` and `run` share. */
void settings_add_library_options(struct settings *settings, GOptionContext *context);
/* Checks each value, naming it as an option, and that they can go together. */
bool settings_check(const struct settings *settings, GError **error);
/* Adds the flags and lists of DEFAULTS, and its other values where SETTINGS has none. */
void settings_fill_from(struct settings *settings, const struct settings *defaults);
bool settings_change_code(const struct settings *settings);
bool settings_have_filters(const struct settings *settings);
/* The bytes in a size that was checked, or FALLBACK for NULL. */
uint64_t settings_size(const char *text, uint64_t fallback);
unsigned int settings_sample_rate(const struct settings *settings);
void settings_deinit(struct settings *settings);
typedef struct settings Settings;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_deinit)

/* These treat NULL as the empty list, and leave out what the list has already. */
void list_add(char ***list, const char *item);
void list_add_all(char ***list, char *const *items);
bool list_has(char *const *list, const char *item);
