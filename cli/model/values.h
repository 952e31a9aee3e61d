/* SPDX-License-Identifier: MIT */
/*
 * A call's arguments and result, as text. They are one GBytes with no pointers in it, so a sink may
 * keep a reference, compare it, or store its bytes in a file.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum value_kind {
	VALUE_UNKNOWN,     /* was not recorded, or its type is not understood; `text` is empty */
	VALUE_NUMBER,      /* `text` is a JSON number, exact, of up to 128 bits */
	VALUE_NOT_FINITE,  /* "nan", "inf" or "-inf" */
	VALUE_BOOLEAN,     /* "true" or "false" */
	VALUE_POINTER,     /* "0x7ffe12345678" */
	VALUE_STRING,      /* `text` is the program's bytes, which need not be UTF-8 */
	VALUE_CUT_STRING,  /* its beginning */
	VALUE_NULL_STRING, /* `text` is empty */
	VALUE_WILD_STRING, /* could not be read; `text` is its address */
};

struct value {
	enum value_kind kind;
	const char *name; /* of the parameter; empty for the result, which comes last */
	const char *text;
	const char *label; /* the enumerator that a number stands for, or empty */
};

static inline bool value_is_result(const struct value *value)
{
	return !*value->name;
}

/* Readers collect the bytes in a GString. */
void values_append(GString *bytes, const struct value *value);
/* Start with *POSITION at 0. The strings in VALUE last as long as VALUES, which may be NULL. */
bool values_next(GBytes *values, size_t *position, struct value *value);

/* For people, printable and in UTF-8: `42`, `RED`, `"a\n"`, `"abc"...`, `NULL` or `?`. */
void value_describe(GString *out, const struct value *value);
/* The same for all, to follow a function's name: `(path = "/a", mode = 4) = -1`. To be freed. */
char *values_describe(GBytes *values);
