/* SPDX-License-Identifier: MIT */
/* Any CTF field as a GVariant, for the rare fields that are neither scalars nor integer arrays. */
#pragma once

#include "cli/read/ctf/layout.h"

#include <babeltrace2/babeltrace.h>
#include <glib.h>

/* libbabeltrace2 2.0 leaves an earlier event's text in a string field that is empty. */
static inline const char *field_text(const bt_field *field)
{
	return bt_field_string_get_length(field) > 0 ? bt_field_string_get_value(field) : "";
}

/* CTF 2 has a type for what CTF 1.8 declares as an array of bytes, such as a build id. */
static inline bool class_is_blob(G_GNUC_UNUSED const bt_field_class *class)
{
#if READS_CTF2
	return bt_field_class_type_is(bt_field_class_get_type(class), BT_FIELD_CLASS_TYPE_BLOB);
#else
	return false;
#endif
}

static inline const uint8_t *blob_bytes(G_GNUC_UNUSED const bt_field *blob, uint64_t *count)
{
#if READS_CTF2
	*count = bt_field_blob_get_length(blob);
	return bt_field_blob_get_data_const(blob);
#else
	*count = 0;
	return NULL;
#endif
}

/* The result is floating, and made of x, t, d, s, av and a{sv}. */
GVariant *nested_value(const bt_field *field);
