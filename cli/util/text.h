/* SPDX-License-Identifier: MIT */
/* Other people's names and bytes as harmless text, and quantities with units in both directions. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether C reorders the text around it or breaks its line, so that one name can pass for another.
 */
bool text_is_layout_control(gunichar c);
/* Control characters and bytes that are not UTF-8 become \xNN, and bidirectional controls \uNNNN.
 */
void text_append_printable(GString *out, const char *text);
char *text_printable(const char *text);

/* g_utf8_normalize() for a name that may hold any bytes: one that is not UTF-8 is just copied. */
char *text_normalize(const char *text, GNormalizeMode mode);

/* In lower case, to be freed. A UUID has its usual dashes. */
char *text_hex(const void *bytes, size_t count);
char *text_uuid(const void *bytes, size_t count);

/* Short enough to return by value: printf("%s", format_duration(ns).text). */
struct quantity {
	char text[32];
};

struct quantity format_duration(int64_t ns);  /* "1.25 ms" */
struct quantity format_size(uint64_t bytes);  /* "3.4 MiB" */
struct quantity format_count(uint64_t count); /* "20,000,000" */

/* OPTION names the flag in the usage error. */
bool parse_duration(const char *option, const char *text, int64_t *ns, GError **error);
bool parse_percentage(const char *option, const char *text, double *fraction, GError **error);
bool parse_size(const char *option, const char *text, uint64_t *bytes, GError **error);
