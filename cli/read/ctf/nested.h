/* SPDX-License-Identifier: MIT */
/* Any CTF field as a GVariant, for the rare fields that are neither scalars nor integer arrays. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>

/* libbabeltrace2 2.0 leaves an earlier event's text in a string field that is empty. */
static inline const char *field_text(const bt_field *field)
{
	return bt_field_string_get_length(field) > 0 ? bt_field_string_get_value(field) : "";
}

/* The result is floating, and made of x, t, d, s, av and a{sv}. */
GVariant *nested_value(const bt_field *field);
