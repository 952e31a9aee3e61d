/* SPDX-License-Identifier: MIT */
/* Steps over fields by their classes, and compares the bytes of each with its value. */
#include "cli/inspect/locate.h"

#include "cli/read/ctf/nested.h"

#include <inttypes.h>
#include <string.h>

static void located_clear(void *data)
{
	struct located *field = data;

	g_free(field->name);
	g_variant_unref(field->value);
}

GArray *located_list_create(void)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct located));

	g_array_set_clear_func(list, located_clear);
	return list;
}

void located_add(GArray *list, const char *scope, const char *name, uint64_t bit, uint64_t bits,
		 GVariant *value, bool hexadecimal)
{
	struct located field = { scope,      g_strdup(name), bit, bits, g_variant_ref_sink(value),
				 hexadecimal };

	g_array_append_val(list, field);
}

void locator_init(struct locator *locator, const struct dialect *dialect, const uint8_t *file)
{
	*locator = (struct locator){ .dialect = dialect, .file = file, .name = g_string_new(NULL) };
	locator->text_lengths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void locator_deinit(struct locator *locator)
{
	g_string_free(locator->name, TRUE);
	g_hash_table_unref(locator->text_lengths);
}

void locator_begin_packet(struct locator *locator, uint64_t offset, uint64_t content_bits,
			  uint64_t stream)
{
	locator->packet = offset;
	locator->bit = 8 * (offset + locator->dialect->prefix_size);
	locator->end = 8 * offset + content_bits;
	locator->stream = stream;
	g_hash_table_remove_all(locator->text_lengths);
	locator->header = dialect_header(locator->dialect, stream);
}

/* In bits. Where LTTng does not pack, a number lies at a multiple of its size. */
static unsigned int number_alignment(const struct locator *locator, unsigned int bits)
{
	return bits % 8 ? 1 : MIN(bits, 8 * locator->dialect->max_alignment);
}

static void align(struct locator *locator, unsigned int bits)
{
	locator->bit += (8 * locator->packet - locator->bit) & (bits - 1);
}

static bool has_room(const struct locator *locator, uint64_t bits)
{
	return locator->bit <= locator->end && bits <= locator->end - locator->bit;
}

static bool holds(const struct locator *locator, unsigned int bits, uint64_t value, bool big_endian)
{
	uint64_t mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;

	return has_room(locator, bits) &&
	       read_bits(locator->file, locator->bit, bits, big_endian) == (value & mask);
}

/* VALUE is NULL unless fields are being listed. */
static bool pass(struct locator *locator, uint64_t bits, GVariant *value, bool hexadecimal)
{
	if (value)
		located_add(locator->fields, locator->scope, locator->name->str, locator->bit, bits,
			    value, hexadecimal);
	locator->bit += bits;
	return true;
}

static bool pass_header_field(struct locator *locator, const char *name, unsigned int bits,
			      uint64_t value)
{
	bool big_endian = locator->dialect->big_endian;

	g_string_assign(locator->name, name);
	align(locator, number_alignment(locator, bits));
	if (!holds(locator, bits, value, big_endian))
		return false;
	value = read_bits(locator->file, locator->bit, bits, big_endian);
	return pass(locator, bits, locator->fields ? g_variant_new_uint64(value) : NULL, false);
}

static bool pass_header(struct locator *locator, uint64_t id, uint64_t clock, uint64_t *start)
{
	bool compact = locator->header == HEADER_COMPACT;
	unsigned int id_bits = compact ? 5 : 16;
	uint64_t extended = (1u << id_bits) - 1;

	locator->scope = "header";
	align(locator, number_alignment(locator, locator->header == HEADER_LARGE ? 16 : 32));
	*start = locator->bit;
	if (locator->header != HEADER_PLAIN) {
		if (!holds(locator, id_bits, extended, locator->dialect->big_endian))
			return pass_header_field(locator, "id", id_bits, id) &&
			       pass_header_field(locator, "timestamp", compact ? 27 : 32, clock);
		pass_header_field(locator, "extended", id_bits, extended);
		align(locator, number_alignment(locator, 64));
	}
	return pass_header_field(locator, "id", 32, id) &&
	       pass_header_field(locator, "timestamp", 64, clock);
}

static bool is_a(const bt_field_class *class, bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

static unsigned int class_alignment(const struct locator *locator, const bt_field_class *class)
{
	unsigned int most = 1;

	if (is_a(class, BT_FIELD_CLASS_TYPE_INTEGER))
		return number_alignment(locator,
					bt_field_class_integer_get_field_value_range(class));
	if (is_a(class, BT_FIELD_CLASS_TYPE_REAL))
		return number_alignment(
			locator, is_a(class, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL) ? 32 : 64);
	if (is_a(class, BT_FIELD_CLASS_TYPE_STRING) || class_is_blob(class))
		return 8;
	if (is_a(class, BT_FIELD_CLASS_TYPE_ARRAY))
		return class_alignment(
			locator, bt_field_class_array_borrow_element_field_class_const(class));
	if (!is_a(class, BT_FIELD_CLASS_TYPE_STRUCTURE))
		return 1;
	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		unsigned int alignment = class_alignment(
			locator,
			bt_field_class_structure_member_borrow_field_class_const(
				bt_field_class_structure_borrow_member_by_index_const(class, i)));

		most = MAX(most, alignment);
	}
	return most;
}

static bool pass_integer(struct locator *locator, const bt_field *field,
			 const bt_field_class *class)
{
	bool is_signed = is_a(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
	uint64_t value = is_signed ? (uint64_t) bt_field_integer_signed_get_value(field)
				   : bt_field_integer_unsigned_get_value(field);
	unsigned int bits = bt_field_class_integer_get_field_value_range(class);

	/* Addresses and ports are declared big-endian in a trace of either order. */
	if (!holds(locator, bits, value, locator->dialect->big_endian) &&
	    (bits % 8 || !holds(locator, bits, value, true)))
		return false;
	locator->last_integer = value;
	return pass(locator, bits,
		    !locator->fields ? NULL
		    : is_signed      ? g_variant_new_int64((int64_t) value)
				     : g_variant_new_uint64(value),
		    bt_field_class_integer_get_preferred_display_base(class) == 16);
}

static bool pass_real(struct locator *locator, const bt_field *field, const bt_field_class *class)
{
	bool single = is_a(class, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL);
	union {
		float value;
		uint32_t bits;
	} narrow = { single ? bt_field_real_single_precision_get_value(field) : 0 };
	union {
		double value;
		uint64_t bits;
	} wide = { single ? narrow.value : bt_field_real_double_precision_get_value(field) };

	return holds(locator, single ? 32 : 64, single ? narrow.bits : wide.bits,
		     locator->dialect->big_endian) &&
	       pass(locator, single ? 32 : 64,
		    locator->fields ? g_variant_new_double(wide.value) : NULL, false);
}

static int64_t text_length(struct locator *locator, const bt_field_class *class, const char *member)
{
	int64_t *length = g_hash_table_lookup(locator->text_lengths, class);

	if (!length) {
		length = g_new(int64_t, 1);
		*length = dialect_text_length(locator->dialect, locator->stream, locator->event,
					      member);
		g_hash_table_insert(locator->text_lengths, (void *) class, length);
	}
	return *length;
}

/* libbabeltrace2 gives a character array as a string too, cut at its first NUL. */
static bool pass_text(struct locator *locator, const bt_field *field, const char *member)
{
	int64_t declared = text_length(locator, bt_field_borrow_class_const(field), member);
	uint64_t length = bt_field_string_get_length(field);
	const char *text = length ? bt_field_string_get_value(field) : "";
	uint64_t size = declared == TEXT_TERMINATED ? length + 1
			: declared == TEXT_COUNTED  ? locator->last_integer
						    : (uint64_t) declared;

	if (size < length || size > UINT32_MAX || !has_room(locator, 8 * size))
		return false;

	const uint8_t *bytes = locator->file + locator->bit / 8;

	if (memcmp(bytes, text, length) != 0 || (size > length && bytes[length] != '\0'))
		return false;
	return pass(locator, 8 * size,
		    locator->fields ? g_variant_new_take_string(g_utf8_make_valid(text, length))
				    : NULL,
		    false);
}

/* Byte by byte, as the array that CTF 1.8 has in its place. */
static bool pass_blob(struct locator *locator, const bt_field *field)
{
	size_t kept = locator->name->len;
	uint64_t count;
	const uint8_t *bytes = blob_bytes(field, &count);

	for (uint64_t i = 0; i < count; i++) {
		if (!holds(locator, 8, bytes[i], false))
			return false;
		if (locator->fields)
			g_string_append_printf(locator->name, "[%" PRIu64 "]", i);
		pass(locator, 8, locator->fields ? g_variant_new_uint64(bytes[i]) : NULL, true);
		g_string_truncate(locator->name, kept);
	}
	return true;
}

static bool pass_field(struct locator *locator, const bt_field *field, const char *member);

static bool pass_members(struct locator *locator, const bt_field *field,
			 const bt_field_class *class)
{
	size_t kept = locator->name->len;

	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		const char *name = bt_field_class_structure_member_get_name(
			bt_field_class_structure_borrow_member_by_index_const(class, i));

		g_string_append(g_string_append(locator->name, kept ? "." : ""), name);
		if (!pass_field(locator,
				bt_field_structure_borrow_member_field_by_index_const(field, i),
				name))
			return false;
		g_string_truncate(locator->name, kept);
	}
	return true;
}

static bool pass_elements(struct locator *locator, const bt_field *field)
{
	size_t kept = locator->name->len;

	for (uint64_t i = 0; i < bt_field_array_get_length(field); i++) {
		if (locator->fields)
			g_string_append_printf(locator->name, "[%" PRIu64 "]", i);
		if (!pass_field(locator,
				bt_field_array_borrow_element_field_by_index_const(field, i), ""))
			return false;
		g_string_truncate(locator->name, kept);
	}
	return true;
}

static bool pass_field(struct locator *locator, const bt_field *field, const char *member)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);

	/* Packed fields need aligning only after a bit field. */
	if (locator->dialect->max_alignment > 1 || locator->bit % 8)
		align(locator, class_alignment(locator, class));
	if (is_a(class, BT_FIELD_CLASS_TYPE_INTEGER))
		return pass_integer(locator, field, class);
	if (is_a(class, BT_FIELD_CLASS_TYPE_REAL))
		return pass_real(locator, field, class);
	if (is_a(class, BT_FIELD_CLASS_TYPE_STRING))
		return pass_text(locator, field, member);
	if (is_a(class, BT_FIELD_CLASS_TYPE_STRUCTURE))
		return pass_members(locator, field, class);
	if (is_a(class, BT_FIELD_CLASS_TYPE_ARRAY))
		return pass_elements(locator, field);
	if (class_is_blob(class))
		return pass_blob(locator, field);
	return is_a(class, BT_FIELD_CLASS_TYPE_VARIANT) &&
	       pass_field(locator, bt_field_variant_borrow_selected_option_field_const(field), "");
}

static bool pass_scope(struct locator *locator, const char *scope, uint64_t event,
		       const bt_field *field)
{
	locator->scope = scope;
	locator->event = event;
	g_string_truncate(locator->name, 0);
	return !field || pass_field(locator, field, "");
}

bool locate_event(struct locator *locator, const bt_message *message, uint64_t *start)
{
	const bt_event *event = bt_message_event_borrow_event_const(message);
	uint64_t id = bt_event_class_get_id(bt_event_borrow_class_const(event));

	g_string_assign(locator->name, "event header");
	return locator->header != HEADER_UNKNOWN &&
	       bt_message_event_borrow_stream_class_default_clock_class_const(message) &&
	       pass_header(locator, id,
			   bt_clock_snapshot_get_value(
				   bt_message_event_borrow_default_clock_snapshot_const(message)),
			   start) &&
	       pass_scope(locator, "context", NO_EVENT,
			  bt_event_borrow_common_context_field_const(event)) &&
	       pass_scope(locator, "context", id,
			  bt_event_borrow_specific_context_field_const(event)) &&
	       pass_scope(locator, "payload", id, bt_event_borrow_payload_field_const(event));
}
