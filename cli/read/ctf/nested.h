/* SPDX-License-Identifier: MIT */
/* Any CTF field as a GVariant, for the rare fields that are neither scalars nor integer arrays. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>

/* The result is floating, and made of x, t, d, s, av and a{sv}. */
GVariant *nested_value(const bt_field *field);
