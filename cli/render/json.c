/* SPDX-License-Identifier: MIT */
/* Streaming JSON, laid out in lines. yajl escapes the strings. */
#include "cli/render/json.h"

#include "cli/util/text.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

static bool is_plain(unsigned char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* JSON allows DEL, C1 controls and line separators as they are, but a terminal may act on them. */
static void append_harmless(void *out, const char *text, size_t length)
{
	for (const char *end = text + length; text < end; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (g_unichar_iscntrl(c) || text_is_layout_control(c))
			g_string_append_printf(out, "\\u%04x", c);
		else
			g_string_append_unichar(out, c);
	}
}

char *json_quote(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *out = g_string_new(NULL);
	yajl_gen generator = yajl_gen_alloc(NULL);

	yajl_gen_config(generator, yajl_gen_print_callback, append_harmless, out);
	yajl_gen_string(generator, (const unsigned char *) valid, strlen(valid));
	yajl_gen_free(generator);
	return g_string_free(out, FALSE);
}

/* For the short pieces that JSON is made of, this is several times faster than fputs(). */
static void put(struct json *json, const char *text)
{
	FILE *out = json->out;

	while (*text)
		putc_unlocked(*text++, out);
}

static void put_string(struct json *json, const char *text)
{
	const char *end = text;

	while (is_plain(*end))
		end++;
	if (*end) {
		g_autofree char *quoted = json_quote(text);

		put(json, quoted);
		return;
	}
	putc_unlocked('"', json->out);
	fwrite_unlocked(text, 1, end - text, json->out);
	putc_unlocked('"', json->out);
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma && json->depth > 0)
		putc_unlocked(',', json->out);
	json->needs_comma = true;
	if (key) {
		put_string(json, key);
		putc_unlocked(':', json->out);
	} else if (json->depth > 0 && json->depth <= json->line_depth) {
		putc_unlocked('\n', json->out);
	}
}

static void begin_container(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	putc_unlocked(bracket, json->out);
	json->depth++;
	json->needs_comma = false;
}

static void end_container(struct json *json, char bracket)
{
	putc_unlocked(bracket, json->out);
	json->needs_comma = true;
	if (--json->depth == 0)
		putc_unlocked('\n', json->out);
}

void json_begin_object(struct json *json, const char *key)
{
	begin_container(json, key, '{');
}

void json_end_object(struct json *json)
{
	end_container(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin_container(json, key, '[');
}

void json_end_array(struct json *json)
{
	end_container(json, ']');
}

void json_literal(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	put(json, text);
}

void json_null(struct json *json, const char *key)
{
	json_literal(json, key, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_literal(json, key, value ? "true" : "false");
}

static void put_integer(struct json *json, const char *key, bool negative, uint64_t magnitude)
{
	char digits[24];
	char *first = &digits[sizeof(digits) - 1];

	*first = '\0';
	do {
		*--first = (char) ('0' + magnitude % 10);
		magnitude /= 10;
	} while (magnitude);
	if (negative)
		*--first = '-';
	json_literal(json, key, first);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	put_integer(json, key, value < 0, value < 0 ? -(uint64_t) value : (uint64_t) value);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	put_integer(json, key, false, value);
}

/* JSON has no NaN and no infinity. */
static void put_double(struct json *json, const char *key, double value)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];

	json_literal(json, key,
		     isfinite(value) ? g_ascii_dtostr(text, sizeof(text), value) : "null");
}

void json_string(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		put_string(json, text);
	else
		put(json, "null");
}

void json_time(struct json *json, const char *key, int64_t ns)
{
	if (ns == TIME_UNKNOWN)
		json_null(json, key);
	else
		json_int(json, key, ns);
}

void json_id(struct json *json, const char *key, int64_t id)
{
	json_time(json, key, id == ID_UNKNOWN ? TIME_UNKNOWN : id);
}

void json_path(struct json *json, const char *key, const struct call_path *path)
{
	if (!path) {
		json_null(json, key);
		return;
	}
	json_begin_array(json, key);
	for (uint32_t i = 0; i < path->depth; i++)
		json_string(json, NULL, path->functions[i]->name);
	json_end_array(json);
}

static void put_children(struct json *json, GVariant *container, bool named)
{
	for (gsize i = 0; i < g_variant_n_children(container); i++) {
		g_autoptr(GVariant) child = NULL;
		g_autofree char *name = NULL;

		if (named)
			g_variant_get_child(container, i, "{sv}", &name, &child);
		else
			g_variant_get_child(container, i, "v", &child);
		json_variant(json, name, child);
	}
}

void json_variant(struct json *json, const char *key, GVariant *value)
{
	const char *type = value ? g_variant_get_type_string(value) : "";

	if (strcmp(type, "x") == 0) {
		json_int(json, key, g_variant_get_int64(value));
	} else if (strcmp(type, "t") == 0) {
		json_uint(json, key, g_variant_get_uint64(value));
	} else if (strcmp(type, "d") == 0) {
		put_double(json, key, g_variant_get_double(value));
	} else if (strcmp(type, "s") == 0) {
		json_string(json, key, g_variant_get_string(value, NULL));
	} else if (strcmp(type, "av") == 0) {
		json_begin_array(json, key);
		put_children(json, value, false);
		json_end_array(json);
	} else if (strcmp(type, "a{sv}") == 0) {
		json_begin_object(json, key);
		put_children(json, value, true);
		json_end_object(json);
	} else {
		json_null(json, key);
	}
}

void json_source(struct json *json, const struct function *function)
{
	json_string(json, "file", function->file);
	json_id(json, "line", function->line ? (int64_t) function->line : ID_UNKNOWN);
}

void json_thread(struct json *json, const struct thread *thread)
{
	json_uint(json, "id", thread->id);
	json_id(json, "pid", thread->process->pid);
	json_id(json, "tid", thread->tid);
	json_string(json, "name", thread->name);
	json_id(json, "ptid", thread->ptid);
}

void json_call_end(struct json *json, const char *key, enum call_end how)
{
	static const char *const ends[] = {
		[CALL_RETURNED] = "return",
		[CALL_UNWOUND] = "unwound",
		[CALL_OPEN] = "open",
		[CALL_GAP] = "gap",
	};

	json_string(json, key, ends[how]);
}

void json_muted(struct json *json, const struct model *model)
{
	g_autoptr(GArray) functions = model_muted_functions(model);

	json_begin_array(json, "muted");
	for (guint i = 0; i < functions->len; i++) {
		const struct muted_calls *muted = &g_array_index(functions, struct muted_calls, i);

		json_begin_object(json, NULL);
		json_string(json, "name", muted->function->name);
		json_uint(json, "untimed_calls", muted->calls);
		json_end_object(json);
	}
	json_end_array(json);
}

void json_losses(struct json *json, const struct model *model)
{
	if (model->completeness == COMPLETENESS_UNKNOWN)
		json_null(json, "complete");
	else
		json_bool(json, "complete", model->completeness == COMPLETENESS_WHOLE);
	if (model->lost_calls_unknown)
		json_null(json, "lost_calls");
	else
		json_uint(json, "lost_calls", model_missing_calls(model));
	json_uint(json, "lost_events", model->lost_events);
	json_uint(json, "dropped_calls", model->dropped_calls);
}
