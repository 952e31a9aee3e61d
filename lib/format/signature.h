/* SPDX-License-Identifier: MIT */
/*
 * Where a function's arguments and result are, and what they are. The planner writes a module's
 * signatures as one block, in which everything is found by its distance from the structure that
 * refers to it. So the library can copy the block anywhere.
 */
#pragma once

#include "lib/format/captured.h"

enum passing {
	PASSED_UNKNOWN,
	PASSED_IN_INTEGER, /* from the register with this index, in the ABI's order */
	PASSED_IN_VECTOR,
	PASSED_IN_X87,
	PASSED_ON_STACK, /* at this many bytes above the return address */
};

#define INTEGER_ARGUMENTS 6
#define VECTOR_ARGUMENTS 8

struct enumerator {
	uint64_t value; /* cut to the width of its type */
	int32_t name;
	uint32_t name_length;
};

struct parameter {
	uint8_t type; /* an enum captured_type; CAPTURED_END for the result of a void function */
	uint8_t size;
	uint8_t place;
	uint8_t name_length;
	uint32_t index;
	int32_t name;
	int32_t enumerators; /* sorted by value */
	uint32_t enumerator_count;
};

struct signature {
	uint16_t count;
	uint16_t spare; /* what the arguments leave of CAPTURED_MAX, for strings and enumerators */
	struct parameter result;
	struct parameter parameters[];
};

/* FOLLOW(parameter, name) */
#define FOLLOW(from, member) ((const void *) ((const char *) (from) + (from)->member))
