/* SPDX-License-Identifier: MIT */
/* A value is plain JSON. Where that cannot say all, as of a cut string, its text goes beside it. */
#include "cli/render/values.h"

#include "cli/render/labels.h"
#include "cli/util/text.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* JavaScript rounds an integer of more digits. */
#define EXACT_DIGITS 15

char *call_label(const struct function *function, GBytes *values)
{
	g_autofree char *name = function_label_without_parameters(function);
	g_autofree char *printable = text_printable(name);
	g_autofree char *list = values_describe(values);

	return g_strconcat(printable, list, NULL);
}

static void json_value(struct json *json, const char *key, const struct value *value)
{
	if (value->kind == VALUE_UNKNOWN || value->kind == VALUE_NULL_STRING)
		json_null(json, key);
	else if (value->kind == VALUE_NUMBER || value->kind == VALUE_BOOLEAN)
		json_literal(json, key, value->text);
	else
		json_string(json, key, value->text);
}

static bool json_value_is_whole(const struct value *value)
{
	if (value->kind == VALUE_STRING)
		return g_utf8_validate(value->text, -1, NULL);
	return !*value->label && value->kind != VALUE_UNKNOWN && value->kind != VALUE_CUT_STRING &&
	       value->kind != VALUE_WILD_STRING;
}

static void put_value(struct json *json, const char *key, const char *text_key,
		      const struct value *value)
{
	json_value(json, key, value);
	if (json_value_is_whole(value))
		return;

	g_autoptr(GString) text = g_string_new(NULL);

	value_describe(text, value);
	json_string(json, text_key, text->str);
}

void json_values(struct json *json, GBytes *values)
{
	struct value value;
	bool more;

	if (!values)
		return;
	json_begin_array(json, "args");
	for (size_t at = 0;
	     (more = values_next(values, &at, &value)) && !value_is_result(&value);) {
		json_begin_object(json, NULL);
		json_string(json, "name", value.name);
		put_value(json, "value", "text", &value);
		json_end_object(json);
	}
	json_end_array(json);
	if (more)
		put_value(json, "result", "result_text", &value);
}

static bool would_be_rounded(const struct value *value)
{
	const char *exponent = strchr(value->text, 'e');

	if (value->kind != VALUE_NUMBER)
		return false;
	return exponent ? labs(strtol(exponent + 1, NULL, 10)) >= DBL_MAX_10_EXP
			: strlen(value->text) > EXACT_DIGITS && !strchr(value->text, '.');
}

char *json_values_by_name(GBytes *values)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *result_key = "result";
	char *object = NULL;
	size_t size;
	struct json json = { .out = open_memstream(&object, &size) };
	struct value value;

	if (!json.out)
		g_error("out of memory");
	json_begin_object(&json, NULL);
	for (size_t at = 0; values_next(values, &at, &value);) {
		const char *key = value_is_result(&value) ? result_key : value.name;

		if (strcmp(value.name, result_key) == 0)
			result_key = "return";
		if (json_value_is_whole(&value) && !would_be_rounded(&value)) {
			json_value(&json, key, &value);
			continue;
		}
		value_describe(g_string_truncate(text, 0), &value);
		json_string(&json, key, text->str);
	}
	json_end_object(&json);
	fclose(json.out);
	return g_strchomp(object);
}
