/* SPDX-License-Identifier: MIT */
/* Parses one profile: a mapping whose values are scalars or lists of scalars. */
#include "cli/session/plan/profile-file.h"

#include "cli/util/decoder.h"

#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

/* A list of every event that the kernel has is some 30 KiB. */
#define MAX_FILE_SIZE (256 << 10)

struct parser {
	yaml_parser_t yaml;
	yaml_event_t event;
	const char *path, *text;
	struct profile *profile;
	char **seen_keys;
};

static size_t current_line(const struct parser *parser)
{
	return parser->event.start_mark.line + 1;
}

static const char *current_text(const struct parser *parser)
{
	return (const char *) parser->event.data.scalar.value;
}

static bool syntax_error(const struct parser *parser, GError **error)
{
	const yaml_parser_t *yaml = &parser->yaml;
	size_t line = yaml->problem_mark.line + 1;

	/* For bytes that are not text, libyaml gives only the offset. */
	for (size_t i = 0; yaml->error == YAML_READER_ERROR && i < yaml->problem_offset; i++)
		line += parser->text[i] == '\n';
	return fail(error, "%s:%zu: this is not YAML: %s%s%s", parser->path, line,
		    yaml->problem ? yaml->problem : "out of memory", yaml->context ? " " : "",
		    yaml->context ? yaml->context : "");
}

static bool advance(struct parser *parser, GError **error)
{
	yaml_event_delete(&parser->event);
	if (!yaml_parser_parse(&parser->yaml, &parser->event))
		return syntax_error(parser, error);
	if (parser->event.type == YAML_ALIAS_EVENT)
		return fail(error, "%s:%zu: put quotes around a pattern that starts with '*'",
			    parser->path, current_line(parser));
	return true;
}

static bool is_null(const struct parser *parser)
{
	return parser->event.type == YAML_SCALAR_EVENT &&
	       parser->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	       list_has((char *[]){ "", "~", "null", NULL }, current_text(parser));
}

static bool store_flag(gboolean *flag, const char *key, const char *value, GError **error)
{
	g_autofree char *word = g_ascii_strdown(value, -1);

	*flag = list_has((char *[]){ "true", "yes", "on", NULL }, word);
	return *flag || list_has((char *[]){ "false", "no", "off", NULL }, word) ||
	       fail(error, "%s needs true or false, not '%s'", key, value);
}

static bool store_item(char ***list, const struct setting *setting, const char *value,
		       GError **error)
{
	/* lttng-utils lets lttng(1) split its items. C++ names and TYPES may hold commas. */
	bool is_pattern =
		list_has((char *[]){ "only", "skip", "keep", "patch", "args", NULL }, setting->key);
	g_auto(GStrv) items = g_strsplit(value, ",", is_pattern ? 1 : -1);

	for (char **item = items; *item; item++) {
		if (!setting->check(setting->key, g_strstrip(*item), error))
			return false;
		list_add(list, *item);
	}
	return true;
}

static bool store(struct profile *profile, const struct setting *setting, const char *value,
		  GError **error)
{
	void *field = setting_field(&profile->settings, setting);

	if (setting->kind == SETTING_FLAG)
		return store_flag(field, setting->key, value, error);
	if (setting->kind == SETTING_LIST)
		return store_item(field, setting, value, error);
	*(char **) field = g_strdup(value);
	return setting->check(setting->key, value, error);
}

static bool parse_scalar(struct parser *parser, const char *key, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (parser->event.type != YAML_SCALAR_EVENT)
		return fail(error, "%s:%zu: expected a plain value for '%s'", parser->path,
			    current_line(parser), key);
	if (is_null(parser))
		return true;

	g_autofree char *value = g_strstrip(g_strdup(current_text(parser)));

	if (strcmp(key, "desc") == 0) {
		parser->profile->description = g_steal_pointer(&value);
	} else if (strcmp(key, "includes") == 0) {
		struct profile_include include = { g_steal_pointer(&value), current_line(parser) };

		g_array_append_val(parser->profile->includes, include);
	} else if (!store(parser->profile, setting_find(key), value, &cause)) {
		return fail(error, "%s:%zu: %s", parser->path, current_line(parser),
			    cause->message);
	}
	return true;
}

static bool parse_value(struct parser *parser, const char *key, GError **error)
{
	const struct setting *setting = setting_find(key);
	bool is_list = setting ? setting->kind == SETTING_LIST : strcmp(key, "includes") == 0;

	if (!is_list || parser->event.type != YAML_SEQUENCE_START_EVENT)
		return parse_scalar(parser, key, error);
	while (advance(parser, error)) {
		if (parser->event.type == YAML_SEQUENCE_END_EVENT)
			return true;
		if (!parse_scalar(parser, key, error))
			break;
	}
	return false;
}

static bool unknown_key(const struct parser *parser, GError **error)
{
	g_autoptr(GString) keys = g_string_new("desc, includes");

	for (const struct setting *setting = setting_table; setting->key; setting++)
		g_string_append_printf(keys, ", %s", setting->key);
	return fail(error, "%s:%zu: unknown key '%s'; the keys are %s", parser->path,
		    current_line(parser), current_text(parser), keys->str);
}

static bool parse_pair(struct parser *parser, GError **error)
{
	if (parser->event.type != YAML_SCALAR_EVENT)
		return fail(error, "%s:%zu: expected a key", parser->path, current_line(parser));

	g_autofree char *key = g_strdelimit(g_ascii_strdown(current_text(parser), -1), "_", '-');

	if (!setting_find(key) && strcmp(key, "desc") != 0 && strcmp(key, "includes") != 0)
		return unknown_key(parser, error);
	if (list_has(parser->seen_keys, key))
		return fail(error, "%s:%zu: '%s' is given twice; join the two", parser->path,
			    current_line(parser), key);
	list_add(&parser->seen_keys, key);
	return advance(parser, error) && parse_value(parser, key, error);
}

static bool parse_mapping(struct parser *parser, GError **error)
{
	if (parser->event.type != YAML_MAPPING_START_EVENT)
		return fail(error, "%s:%zu: expected keys with values, such as 'ust: [my_app:*]'",
			    parser->path, current_line(parser));
	while (advance(parser, error)) {
		if (parser->event.type == YAML_MAPPING_END_EVENT)
			return true;
		if (!parse_pair(parser, error))
			break;
	}
	return false;
}

static bool parse_stream(struct parser *parser, GError **error)
{
	while (advance(parser, error)) {
		if (parser->event.type == YAML_STREAM_END_EVENT)
			return true;
		if (parser->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (!advance(parser, error) || !(is_null(parser) || parse_mapping(parser, error)))
			break;
	}
	return false;
}

static void clear_include(void *include)
{
	g_free(((struct profile_include *) include)->name);
}

bool profile_parse(struct profile *profile, const char *path, const char *text, size_t length,
		   GError **error)
{
	struct parser parser = { .path = path, .text = text, .profile = profile };

	*profile = (struct profile){
		.includes = g_array_new(false, false, sizeof(struct profile_include)),
	};
	g_array_set_clear_func(profile->includes, clear_include);
	if (!yaml_parser_initialize(&parser.yaml))
		return fail(error, "%s: out of memory", path);
	yaml_parser_set_input_string(&parser.yaml, (const unsigned char *) text, length);

	bool parsed = parse_stream(&parser, error);

	yaml_event_delete(&parser.event);
	yaml_parser_delete(&parser.yaml);
	g_strfreev(parser.seen_keys);
	return parsed;
}

bool profile_read(struct profile *profile, const char *path, GError **error)
{
	g_autofree char *text = NULL;
	struct stat status;
	size_t length;

	if (stat(path, &status) != 0)
		return fail_errno(error, "cannot read %s", path);
	if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
		return fail(error, "%s is not a profile: expected a YAML file of at most %d KiB",
			    path, MAX_FILE_SIZE >> 10);
	if (!g_file_get_contents(path, &text, &length, error))
		return false;

	g_autoptr(GString) plain = decode_text(path, text, length, error);

	if (!plain)
		return false;
	/* Text copied from a web page has no-break spaces, which YAML takes for letters. */
	g_string_replace(plain, "\xc2\xa0", " ", 0);
	return profile_parse(profile, path, plain->str, plain->len, error);
}

void profile_deinit(struct profile *profile)
{
	g_clear_pointer(&profile->description, g_free);
	g_clear_pointer(&profile->includes, g_array_unref);
	settings_deinit(&profile->settings);
}
