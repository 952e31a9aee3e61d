/* SPDX-License-Identifier: MIT */
/* Recognises LTTng's declarations of streams and events, line by line. */
#include "cli/read/ctf/raw-classes.h"

#include "cli/ctf/files.h"
#include "cli/read/ctf/layout.h"
#include "lib/format/events.h"

#include <string.h>

#define CALLS_EVENT EVENT_PROVIDER ":calls"

#define ALIAS(bits, alignment, name)                                                               \
	"typealias integer { size = " #bits "; align = " #alignment "; signed = false; } := " name \
	";"
#define CLOCK_ALIAS(bits, alignment)                                                   \
	"typealias integer {\n\tsize = " #bits "; align = " #alignment                 \
	"; signed = false;\n\tmap = clock.monotonic.value;\n} := uint" #bits "_clock_" \
	"monotonic_t;"
#define EVENT_HEADER(name, id_bits, last, extended, time_bits)                                    \
	"struct event_header_" name " {\n\tenum : uint" #id_bits "_t { compact = 0 ... " #last    \
	", extended = " #extended " } id;\n\tvariant <id> {\n\t\tstruct {\n\t\t\tuint" #time_bits \
	"_clock_monotonic_t timestamp;\n\t\t} compact;\n\t\tstruct {\n\t\t\tuint32_t id;\n"       \
	"\t\t\tuint64_clock_monotonic_t timestamp;\n\t\t} extended;\n\t} v;\n} align(8);"

static const char *const needed_phrases[] = {
	ALIAS(8, 8, "uint8_t"),
	ALIAS(16, 8, "uint16_t"),
	ALIAS(32, 8, "uint32_t"),
	ALIAS(64, 8, "uint64_t"),
	ALIAS(64, 8, "unsigned long"),
	ALIAS(5, 1, "uint5_t"),
	CLOCK_ALIAS(27, 1),
	CLOCK_ALIAS(32, 8),
	CLOCK_ALIAS(64, 8),
	EVENT_HEADER("compact", 5, 30, 31, 27),
	EVENT_HEADER("large", 16, 65534, 65535, 32),
	("\tbyte_order = le;\n\tpacket.header := struct {\n\t\tuint32_t magic;\n"
	 "\t\tuint8_t  uuid[16];\n\t\tuint32_t stream_id;\n\t\tuint64_t stream_instance_id;\n\t};"),
	("struct packet_context {\n\tuint64_clock_monotonic_t timestamp_begin;\n"
	 "\tuint64_clock_monotonic_t timestamp_end;\n\tuint64_t content_size;\n"
	 "\tuint64_t packet_size;\n\tuint64_t packet_seq_num;\n"
	 "\tunsigned long events_discarded;\n\tuint32_t cpu_id;\n};"),
};

/* From 2.14, LTTng has no aliases: it declares the same layouts in place. */
#define PLAIN(bits) "integer { size = " #bits "; align = 8; }"
#define CLOCKED(bits) "integer { size = " #bits "; align = 8; map = clock.monotonic.value; }"
/* clang-format off */
#define PACKET_HEADER_IN_PLACE(comment) \
	"\tbyte_order = le;\n\tpacket.header := struct {\n" \
	"\t\tinteger { size = 32; align = 8; base = 16; } magic;\n" \
	comment \
	"\t\tinteger { size = 8; align = 8; base = 16; } uuid[16];\n" \
	"\t\t" PLAIN(32) " stream_id;\n\t\t" PLAIN(64) " stream_instance_id;\n\t};"
#define LARGE_STREAM_IN_PLACE \
	"event.header := struct {\n\t\tenum : " PLAIN(16) " {\n" \
	"\t\t\t\"extended\" = 65535,\n\t\t\t\"compact\" = 0 ... 65534,\n\t\t} id;\n" \
	"\t\tvariant <id> {\n\t\t\tstruct {\n\t\t\t\t" CLOCKED(32) " timestamp;\n\t\t\t} compact;\n" \
	"\t\t\tstruct {\n\t\t\t\t" PLAIN(32) " id;\n\t\t\t\t" CLOCKED(64) " timestamp;\n" \
	"\t\t\t} extended;\n\t\t} v;\n\t};\n\tpacket.context := struct {\n" \
	"\t\t" CLOCKED(64) " timestamp_begin;\n\t\t" CLOCKED(64) " timestamp_end;\n" \
	"\t\t" PLAIN(64) " content_size;\n\t\t" PLAIN(64) " packet_size;\n" \
	"\t\t" PLAIN(64) " packet_seq_num;\n\t\t" PLAIN(64) " events_discarded;\n" \
	"\t\t" PLAIN(32) " cpu_id;\n\t};"
/* clang-format on */

struct stream_class {
	bool large_header;
	GArray *context;
	GHashTable *events; /* id -> struct raw_class */
};

struct raw_classes {
	GHashTable *streams;          /* id -> struct stream_class */
	unsigned int declared, known; /* event classes */
	bool has_aliases;
};

/* These take something from the text at *AT, after any white space; or return false. */

static bool take(const char **at, const char *phrase)
{
	const char *start = *at + strspn(*at, " \t\n");

	if (strncmp(start, phrase, strlen(phrase)) != 0)
		return false;
	*at = start + strlen(phrase);
	return true;
}

/* PHRASE, and then a decimal number. */
static bool take_number(const char **at, const char *phrase, unsigned int *number)
{
	if (!take(at, phrase))
		return false;

	size_t digits = strspn(*at, G_CSET_DIGITS);

	/* A leading zero would make it octal. */
	if (digits == 0 || digits > 9 || (digits > 1 && **at == '0'))
		return false;
	*number = g_ascii_strtoull(*at, NULL, 10);
	*at += digits;
	return true;
}

/* PHRASE, and then a name. */
static bool take_name(const char **at, const char *phrase, char *name, size_t size)
{
	if (!take(at, phrase))
		return false;

	size_t length = strspn(*at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:");

	if (length == 0 || length >= size)
		return false;
	memcpy(name, *at, length);
	name[length] = '\0';
	*at += length;
	return true;
}

/* PREVIOUS is the field before it in its structure, or NULL. */
static bool take_field(const char **at, struct raw_field *field, const struct raw_field *previous)
{
	unsigned int bits, is_signed = 0, base;
	char length_name[sizeof(field->name)];

	*field = (struct raw_field){ .shape = RAW_STRING, .type = WIRE_STRING };
	if (take_name(at, "string _", field->name, sizeof(field->name)))
		return take(at, ";");
	if (!take_number(at, "integer { size = ", &bits) ||
	    (bits != 8 && bits != 16 && bits != 32 && bits != 64) || !take(at, "; align = 8"))
		return false;
	/* LTTng 2.16 leaves out each attribute that has its default value. */
	if (take(at, "; signed = true") || take(at, "; signed = 1"))
		is_signed = 1;
	else
		take(at, "; signed = 0");

	bool is_text = take(at, "; encoding = UTF8");

	if (!is_text)
		take(at, "; encoding = none");
	if ((take(at, "; base =") && !take_number(at, "", &base)) ||
	    !take_name(at, "; } _", field->name, sizeof(field->name)))
		return false;
	field->size = bits / 8;
	if (is_text) {
		field->shape = RAW_TEXT;
		return bits == 8 && take_number(at, "[", &field->length) && take(at, "];");
	}
	if (take(at, ";")) {
		field->shape = RAW_INTEGER;
		field->type = is_signed ? WIRE_SIGNED : WIRE_UNSIGNED;
		return true;
	}
	field->shape = RAW_SEQUENCE;
	field->type = is_signed ? WIRE_SIGNED_WORDS : WIRE_WORDS;
	return take(at, "[") && take_name(at, "_", length_name, sizeof(length_name)) &&
	       take(at, "];") && previous && previous->type == WIRE_UNSIGNED &&
	       strcmp(previous->name, length_name) == 0;
}

/* Up to and including the end of the structure. */
static bool take_fields(const char **at, GArray *fields)
{
	struct raw_field field, previous;

	for (bool first = true; !take(at, "};"); first = false) {
		if (!take_field(at, &field, first ? NULL : &previous))
			return false;
		g_array_append_val(fields, field);
		previous = field;
	}
	return true;
}

static void class_destroy(void *data)
{
	struct raw_class *class = data;

	g_array_unref(class->fields);
	g_free(class);
}

static void stream_class_destroy(void *data)
{
	struct stream_class *stream = data;

	g_array_unref(stream->context);
	g_hash_table_unref(stream->events);
	g_free(stream);
}

/* The event header and the packet context. */
static bool take_layout(const struct raw_classes *classes, const char **at, bool *large)
{
	if (!classes->has_aliases)
		return *large = take(at, LARGE_STREAM_IN_PLACE);
	*large = take(at, "event.header := struct event_header_large;");
	return (*large || take(at, "event.header := struct event_header_compact;")) &&
	       take(at, "packet.context := struct packet_context;");
}

static void add_stream(struct raw_classes *classes, const char *at)
{
	g_autoptr(GArray) context = g_array_new(FALSE, FALSE, sizeof(struct raw_field));
	unsigned int id;

	if (!take_number(&at, "id = ", &id) || !take(&at, ";"))
		return;

	bool large;

	if (!take_layout(classes, &at, &large) ||
	    (take(&at, "event.context := struct {") && !take_fields(&at, context)) ||
	    !take(&at, "};"))
		return;

	struct stream_class stream = { large, g_steal_pointer(&context),
				       g_hash_table_new_full(NULL, NULL, NULL, class_destroy) };

	g_hash_table_insert(classes->streams, GUINT_TO_POINTER(id),
			    g_memdup2(&stream, sizeof(stream)));
}

static void mark_our_fields(struct raw_class *class)
{
	if (!g_str_has_prefix(class->name, EVENT_PROVIDER ":"))
		return;
	for (guint i = class->context_fields; i < class->fields->len; i++) {
		struct raw_field *field = &g_array_index(class->fields, struct raw_field, i);

		field->is_time = field->type == WIRE_UNSIGNED && strcmp(field->name, "time") == 0;
		field->is_batch = field->type == WIRE_WORDS && field->size == sizeof(uint64_t) &&
				  strcmp(class->name, CALLS_EVENT) == 0 &&
				  strcmp(field->name, "words") == 0;
	}
}

static void add_event(struct raw_classes *classes, const char *at)
{
	struct raw_class class = { 0 };
	unsigned int id, stream_id, level;

	classes->declared++;
	if (!take_name(&at, "name = \"", class.name, sizeof(class.name)) || !take(&at, "\";") ||
	    !take_number(&at, "id = ", &id) || !take(&at, ";") ||
	    !take_number(&at, "stream_id = ", &stream_id) || !take(&at, ";") ||
	    !take_number(&at, "loglevel = ", &level) || !take(&at, ";") ||
	    !take(&at, "fields := struct {"))
		return;

	struct stream_class *stream =
		g_hash_table_lookup(classes->streams, GUINT_TO_POINTER(stream_id));

	if (!stream)
		return;
	class.fields = g_array_new(FALSE, FALSE, sizeof(struct raw_field));
	class.context_fields = stream->context->len;
	g_array_append_vals(class.fields, stream->context->data, stream->context->len);
	if (!take_fields(&at, class.fields) || !take(&at, "};")) {
		g_array_unref(class.fields);
		return;
	}
	mark_our_fields(&class);
	classes->known++;
	g_hash_table_insert(stream->events, GUINT_TO_POINTER(id), g_memdup2(&class, sizeof(class)));
}

static void add_each(struct raw_classes *classes, const char *text, const char *opening,
		     void (*add)(struct raw_classes *classes, const char *at))
{
	while ((text = strstr(text, opening))) {
		text += strlen(opening);
		add(classes, text);
	}
}

struct raw_classes *raw_classes_read(const char *directory)
{
	g_autofree char *path = metadata_path(directory);
	g_autofree char *text = layout_whole_metadata(path);

	/* A stream may be checked to its end before its first event is sent. Direct calls delay
	 * that. */
	if (!text || strstr(text, ":func_entry\";"))
		return NULL;

	bool has_aliases =
		!strstr(text, PACKET_HEADER_IN_PLACE("")) &&
		!strstr(text, PACKET_HEADER_IN_PLACE("\t\t// static length BLOB field\n"));

	if (!strstr(text, "\tname = \"" CALLS_EVENT "\";"))
		return NULL;
	for (size_t i = 0; has_aliases && i < G_N_ELEMENTS(needed_phrases); i++)
		if (!strstr(text, needed_phrases[i]))
			return NULL;

	struct raw_classes *classes = g_rc_box_new0(struct raw_classes);

	classes->has_aliases = has_aliases;
	classes->streams = g_hash_table_new_full(NULL, NULL, NULL, stream_class_destroy);
	add_each(classes, text, "\nstream {\n", add_stream);
	add_each(classes, text, "\nevent {\n", add_event);
	return classes;
}

struct raw_classes *raw_classes_ref(struct raw_classes *classes)
{
	return g_rc_box_acquire(classes);
}

static void classes_clear(void *classes)
{
	g_hash_table_unref(((struct raw_classes *) classes)->streams);
}

void raw_classes_unref(struct raw_classes *classes)
{
	g_rc_box_release_full(classes, classes_clear);
}

bool raw_classes_knows_all(const struct raw_classes *classes)
{
	return classes->known == classes->declared;
}

bool raw_classes_header(const struct raw_classes *classes, uint32_t stream, bool *large)
{
	const struct stream_class *class =
		g_hash_table_lookup(classes->streams, GUINT_TO_POINTER(stream));

	*large = class && class->large_header;
	return class;
}

struct raw_class *raw_classes_find(const struct raw_classes *classes, uint32_t stream, uint32_t id)
{
	const struct stream_class *class =
		g_hash_table_lookup(classes->streams, GUINT_TO_POINTER(stream));

	return class ? g_hash_table_lookup(class->events, GUINT_TO_POINTER(id)) : NULL;
}
