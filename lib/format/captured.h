/* SPDX-License-Identifier: MIT */
/*
 * A call's arguments or result, as a trace holds them. Each value describes itself, so that it
 * needs neither the binary nor any other event:
 *
 *     its type | the length of its name | the name | the length of its data | the data
 *
 * The type and the lengths are a byte each. A result has no name.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAPTURED_MAX 1024 /* bytes, for all arguments of a call; a multiple of 8 */
#define CAPTURED_STRING_MAX 128
#define CAPTURED_NAME_MAX 64
#define CAPTURED_OVERHEAD 3
/* The name of an unknown value that stands for any number of arguments. */
#define CAPTURED_REST "..."

enum captured_type {
	CAPTURED_END, /* padding */
	CAPTURED_UNKNOWN,
	/* Little-endian, and without the high bytes that only extend the lower ones. */
	CAPTURED_SIGNED,
	CAPTURED_UNSIGNED,
	CAPTURED_BOOLEAN,
	CAPTURED_POINTER,
	CAPTURED_FLOAT,  /* of IEEE 754 in 4 or 8 bytes, or the x87's in 10 */
	CAPTURED_STRING, /* without its zero */
	CAPTURED_CUT_STRING,
	CAPTURED_WILD_STRING, /* its address, as a pointer; 0 for a null string */
	CAPTURED_ENUMERATOR,  /* no value: its name is that of the number that follows */
};

struct captured {
	uint8_t type, name_length, size;
	const char *name;
	const void *data;
};

/* Some values, one after another. None were recorded if `at` is NULL. */
struct captured_list {
	const uint8_t *at;
	uint32_t size;
};

/* Returns the end. */
uint8_t *captured_put(uint8_t *at, const struct captured *value);
/* Takes the first value off LIST. False at its end, and at a value that runs past that. */
bool captured_take(struct captured_list *list, struct captured *value);
/* What stands for the arguments, or else the result, where they could not be recorded. */
struct captured_list captured_unknown(bool is_result);
