/* SPDX-License-Identifier: MIT */
/* A function's parameters and result, and where the System V ABI for x86-64 puts them. */
#pragma once

#include "lib/format/signature.h"

#include <glib.h>

/* Anything larger is passed in memory. */
#define REGISTER_PAIR_SIZE 16

/* The ABI's classes. Of two that share a register, the later wins. */
enum abi_class {
	CLASS_NONE,
	CLASS_VECTOR_UPPER,
	CLASS_VECTOR,
	CLASS_X87,
	CLASS_INTEGER,
	CLASS_MEMORY,
};

struct named_number {
	uint64_t value;
	const char *name;
};

/* What matters of a type. */
struct shape {
	enum captured_type shown_as; /* CAPTURED_END for void */
	uint64_t size, alignment;
	uint8_t classes[REGISTER_PAIR_SIZE]; /* of each byte */
	bool by_reference;   /* a C++ class that the caller keeps, and passes the address of */
	bool doubtful;       /* it cannot be told how it is passed */
	GArray *enumerators; /* of struct named_number; or NULL */
};

struct placed {
	char *name;
	struct shape shape;
	enum passing place;
	uint32_t index;
};

struct prototype {
	struct placed result;
	GArray *parameters; /* of struct placed */
};

/* Of a number, a pointer or a string. A float of 16 bytes is a long double. */
struct shape shape_of_scalar(enum captured_type type, uint64_t size);
struct shape shape_of_memory(uint64_t size, uint64_t alignment);

struct prototype *prototype_create(void);
void prototype_destroy(struct prototype *prototype);
typedef struct prototype Prototype;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prototype, prototype_destroy)

/* One whose NAME is NULL is named by its position, as "arg1". */
void prototype_add(struct prototype *prototype, const char *name, struct shape shape);
/* Gives each its place. After a doubtful one, all places are unknown. */
void prototype_place(struct prototype *prototype);
/* That of a function of which nothing is known. */
struct prototype *prototype_unknown(void);

static inline struct placed *prototype_at(const struct prototype *prototype, guint index)
{
	return &g_array_index(prototype->parameters, struct placed, index);
}
