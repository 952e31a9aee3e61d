/* SPDX-License-Identifier: MIT */
/* Any CTF field as a GVariant. */
#include "cli/read/ctf/nested.h"

static GVariant *text_value(const char *text)
{
	return g_variant_new_take_string(g_utf8_make_valid(text, -1));
}

static GVariant *structure_value(const bt_field *field)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE_VARDICT);
	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++)
		g_variant_builder_add(
			&builder, "{@sv}",
			text_value(bt_field_class_structure_member_get_name(
				bt_field_class_structure_borrow_member_by_index_const(class, i))),
			nested_value(
				bt_field_structure_borrow_member_field_by_index_const(field, i)));
	return g_variant_builder_end(&builder);
}

static GVariant *array_value(const bt_field *field)
{
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE("av"));
	for (uint64_t i = 0; i < bt_field_array_get_length(field); i++)
		g_variant_builder_add(
			&builder, "v",
			nested_value(bt_field_array_borrow_element_field_by_index_const(field, i)));
	return g_variant_builder_end(&builder);
}

static GVariant *blob_value(const bt_field *field)
{
	uint64_t count;
	const uint8_t *bytes = blob_bytes(field, &count);
	GVariantBuilder builder;

	g_variant_builder_init(&builder, G_VARIANT_TYPE("av"));
	for (uint64_t i = 0; i < count; i++)
		g_variant_builder_add(&builder, "v", g_variant_new_uint64(bytes[i]));
	return g_variant_builder_end(&builder);
}

GVariant *nested_value(const bt_field *field)
{
	bt_field_class_type type = bt_field_get_class_type(field);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return g_variant_new_uint64(bt_field_integer_unsigned_get_value(field));
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return g_variant_new_int64(bt_field_integer_signed_get_value(field));
	if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)
		return g_variant_new_double(bt_field_real_single_precision_get_value(field));
	if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)
		return g_variant_new_double(bt_field_real_double_precision_get_value(field));
	if (type == BT_FIELD_CLASS_TYPE_STRING)
		return text_value(field_text(field));
	if (type == BT_FIELD_CLASS_TYPE_STRUCTURE)
		return structure_value(field);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return array_value(field);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT))
		return nested_value(bt_field_variant_borrow_selected_option_field_const(field));
	if (class_is_blob(bt_field_borrow_class_const(field)))
		return blob_value(field);
	if (type == BT_FIELD_CLASS_TYPE_BOOL)
		return g_variant_new_uint64(bt_field_bool_get_value(field));
	if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY)
		return g_variant_new_uint64(bt_field_bit_array_get_value_as_integer(field));
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_OPTION) &&
	    bt_field_option_borrow_field_const(field))
		return nested_value(bt_field_option_borrow_field_const(field));
	return text_value("");
}
