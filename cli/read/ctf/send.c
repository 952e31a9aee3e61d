/* SPDX-License-Identifier: MIT */
/* Builds records in one buffer, and writes it to the reader whenever it has filled. */
#include "cli/read/ctf/send.h"

#include "cli/read/ctf/guard.h"
#include "cli/read/ctf/nested.h"
#include "cli/read/ctf/windows.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* Small enough to stay in the cache, large enough to make the system call rare. */
#define FLUSH_SIZE (64u << 10)

enum scope {
	SCOPE_COMMON_CONTEXT,
	SCOPE_SPECIFIC_CONTEXT,
	SCOPE_PAYLOAD,
	SCOPE_COUNT,
};

struct sent_class {
	uint32_t id;
	uint32_t fields[SCOPE_COUNT], total;
	char types[];
};

static struct {
	int fd;
	uint64_t skip;
	uint32_t classes;
	char *data;
	size_t used, capacity;
	size_t record; /* where the one being built begins */
} out;

void send_start(int fd, uint64_t skip)
{
	out.fd = fd;
	out.skip = skip;
}

static void flush(void)
{
	for (size_t done = 0; done < out.used;) {
		ssize_t count = write(out.fd, out.data + done, out.used - done);

		if (count < 0 && errno != EINTR)
			guard_abandon();
		done += MAX(count, 0);
	}
	windows_note_progress(out.used);
	out.used = 0;
}

/* The result is good until the next call. */
static inline void *extend(size_t size)
{
	if (G_UNLIKELY(out.used + size > out.capacity)) {
		out.capacity = 2 * (out.used + size);
		out.data = g_realloc(out.data, out.capacity);
	}
	out.used += size;
	return out.data + out.used - size;
}

static void put(const void *data, size_t size)
{
	memcpy(extend(size), data, size);
}

static void put_string(const char *text)
{
	put(text ? text : "", text ? strlen(text) + 1 : 1);
}

static void pad(void)
{
	size_t size = -out.used % sizeof(uint64_t);

	memset(extend(size), 0, size);
}

static void begin(const void *fixed_part, size_t size)
{
	out.record = out.used;
	put(fixed_part, size);
}

static void end(enum wire_kind kind)
{
	pad();
	*(struct wire_header *) (out.data + out.record) =
		(struct wire_header){ out.used - out.record, kind };
	if (G_UNLIKELY(out.skip > 0) && kind != WIRE_END && kind != WIRE_ERROR) {
		out.skip--;
		out.used = out.record;
	}
	if (out.used >= FLUSH_SIZE)
		flush();
}

static uint32_t put_class_names(const bt_trace_class *trace_class)
{
	uint32_t count = 0;

	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(trace_class); i++) {
		const bt_stream_class *stream_class =
			bt_trace_class_borrow_stream_class_by_index_const(trace_class, i);

		for (uint64_t j = 0; j < bt_stream_class_get_event_class_count(stream_class);
		     j++, count++)
			put_string(bt_event_class_get_name(
				bt_stream_class_borrow_event_class_by_index_const(stream_class,
										  j)));
	}
	return count;
}

void send_trace(const bt_trace *trace, const char *path, const char *host_name,
		const char *clock_uuid, int64_t host_offset_ns)
{
	struct wire_trace record = { .host_offset_ns = host_offset_ns,
				     .entries = bt_trace_get_environment_entry_count(trace) };

	begin(&record, sizeof(record));
	put_string(path);
	put_string(host_name);
	put_string(clock_uuid);
	for (uint32_t i = 0; i < record.entries; i++) {
		g_autofree char *number = NULL;
		const bt_value *value;
		const char *key;

		bt_trace_borrow_environment_entry_by_index_const(trace, i, &key, &value);
		if (!bt_value_is_string(value))
			number = g_strdup_printf("%" PRId64, bt_value_integer_signed_get(value));
		put_string(key);
		put_string(number ? number : bt_value_string_get(value));
	}
	record.classes = put_class_names(bt_trace_borrow_class_const(trace));
	memcpy(out.data + out.record, &record, sizeof(record));
	end(WIRE_TRACE);
}

static enum wire_type type_of(const bt_field_class *class)
{
	bt_field_class_type type = bt_field_class_get_type(class);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return WIRE_UNSIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return WIRE_SIGNED;
	if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)
		return WIRE_REAL;
	if (type == BT_FIELD_CLASS_TYPE_STRING)
		return WIRE_STRING;
	if (class_is_blob(class))
		return WIRE_WORDS;
	if (!bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return WIRE_NESTED;
	switch (type_of(bt_field_class_array_borrow_element_field_class_const(class))) {
	case WIRE_UNSIGNED:
		return WIRE_WORDS;
	case WIRE_SIGNED:
		return WIRE_SIGNED_WORDS;
	default:
		return WIRE_NESTED;
	}
}

static struct sent_class *send_class(uint32_t trace, const bt_event_class *class,
				     const bt_field *const *scopes)
{
	struct sent_class counts = { .id = out.classes++ };

	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		if (scopes[scope])
			counts.fields[scope] = bt_field_class_structure_get_member_count(
				bt_field_borrow_class_const(scopes[scope]));
		counts.total += counts.fields[scope];
	}

	struct sent_class *sent = g_malloc(sizeof(*sent) + counts.total);
	struct wire_class record = { .trace = trace,
				     .context_fields = counts.total - counts.fields[SCOPE_PAYLOAD],
				     .payload_fields = counts.fields[SCOPE_PAYLOAD] };
	char *type = sent->types;

	*sent = counts;
	begin(&record, sizeof(record));
	put_string(bt_event_class_get_name(class));
	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		for (uint32_t i = 0; i < counts.fields[scope]; i++, type++) {
			const bt_field_class_structure_member *member =
				bt_field_class_structure_borrow_member_by_index_const(
					bt_field_borrow_class_const(scopes[scope]), i);

			*type = type_of(
				bt_field_class_structure_member_borrow_field_class_const(member));
			put(type, 1);
			put_string(bt_field_class_structure_member_get_name(member));
		}
	}
	end(WIRE_CLASS);
	return sent;
}

static void put_words(const bt_field *array, bool is_signed)
{
	uint64_t count = bt_field_array_get_length(array);
	uint64_t *words = extend(count * sizeof(*words));

	for (uint64_t i = 0; i < count; i++) {
		const bt_field *element =
			bt_field_array_borrow_element_field_by_index_const(array, i);

		words[i] = is_signed ? (uint64_t) bt_field_integer_signed_get_value(element)
				     : bt_field_integer_unsigned_get_value(element);
	}
}

static void put_blob(const bt_field *blob)
{
	uint64_t count;
	const uint8_t *bytes = blob_bytes(blob, &count);
	uint64_t *words = extend(count * sizeof(*words));

	for (uint64_t i = 0; i < count; i++)
		words[i] = bytes[i];
}

static uint64_t put_span(const bt_field *field, enum wire_type type)
{
	size_t start = out.used, length;

	if (type == WIRE_STRING) {
		put_string(field_text(field));
	} else if (type == WIRE_NESTED) {
		g_autoptr(GVariant) value =
			g_variant_ref_sink(g_variant_new_variant(nested_value(field)));

		put(g_variant_get_data(value), g_variant_get_size(value));
	} else if (class_is_blob(bt_field_borrow_class_const(field))) {
		put_blob(field);
	} else {
		put_words(field, type == WIRE_SIGNED_WORDS);
	}
	length = out.used - start - (type == WIRE_STRING);
	pad();
	return WIRE_SPAN(start - out.record - sizeof(struct wire_event), length);
}

static uint64_t put_field(const bt_field *field, enum wire_type type)
{
	union {
		double real;
		uint64_t bits;
	} number;

	switch (type) {
	case WIRE_UNSIGNED:
		return bt_field_integer_unsigned_get_value(field);
	case WIRE_SIGNED:
		return bt_field_integer_signed_get_value(field);
	case WIRE_REAL:
		number.real = bt_field_real_double_precision_get_value(field);
		return number.bits;
	default:
		return put_span(field, type);
	}
}

void send_event(GHashTable *classes, uint32_t trace, const bt_event *event, uint64_t clock, int cpu)
{
	const bt_field *scopes[SCOPE_COUNT] = { bt_event_borrow_common_context_field_const(event),
						bt_event_borrow_specific_context_field_const(event),
						bt_event_borrow_payload_field_const(event) };
	const bt_event_class *class = bt_event_borrow_class_const(event);
	struct sent_class *sent = g_hash_table_lookup(classes, class);

	if (G_UNLIKELY(!sent)) {
		sent = send_class(trace, class, scopes);
		g_hash_table_insert(classes, (void *) class, sent);
	}

	struct wire_event record = { .class = sent->id, .cpu = cpu, .clock = clock };
	uint32_t position = 0;

	begin(&record, sizeof(record));
	extend(sent->total * sizeof(uint64_t));
	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		for (uint32_t i = 0; i < sent->fields[scope]; i++, position++) {
			uint64_t slot =
				put_field(bt_field_structure_borrow_member_field_by_index_const(
						  scopes[scope], i),
					  sent->types[position]);

			((struct wire_event *) (out.data + out.record))->slots[position] = slot;
		}
	}
	end(WIRE_EVENT);
}

void send_record(enum wire_kind kind, const void *fixed_part, size_t size, const void *rest,
		 size_t rest_size)
{
	begin(fixed_part, size);
	put(rest, rest_size);
	end(kind);
}

uint32_t send_new_class_id(void)
{
	return out.classes++;
}

void send_loss(const struct wire_loss *loss)
{
	begin(loss, sizeof(*loss));
	end(WIRE_LOSS);
}

static void send_text(enum wire_kind kind, const char *text)
{
	begin(&(struct wire_header){ 0 }, sizeof(struct wire_header));
	put_string(text);
	end(kind);
}

void send_notice(enum wire_kind kind, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	send_text(kind, text);
}

void send_end(const GError *error)
{
	send_text(error ? WIRE_ERROR : WIRE_END, error ? error->message : "");
	flush();
	/* The exit handlers and the buffered output belong to the reader. */
	_exit(EXIT_SUCCESS);
}
