/* SPDX-License-Identifier: MIT */
/*
 * The terms in which events are defined, for writers and decoders alike. A schema is a family of
 * event classes, each with a C structure that holds its fields. See the *-events.h files here.
 */
#pragma once

#include "lib/format/events.h"

enum ctf_type {
	CTF_U8,
	CTF_U32,
	CTF_U64,
	CTF_S32,
	CTF_S64,
	CTF_ADDRESS,       /* 64 bits, shown in hexadecimal */
	CTF_SHORT_ADDRESS, /* the same in 32 bits */
	CTF_DOUBLE,
	CTF_STRING,
	CTF_TEXT,         /* an array of `length` characters, padded with zeros */
	CTF_WORDS,        /* a sequence of unsigned 64-bit integers, after its length */
	CTF_SIGNED_WORDS, /* the same, signed */
	CTF_IDS,          /* the same, signed and in 32 bits */
};

/* Lists of fields end with a NULL name. Names are made of letters, digits and underscores. */
struct ctf_field {
	const char *name;
	enum ctf_type type;
	uint32_t length;
};

#define CTF_FIELD(name, type)       \
	{                           \
		name, CTF_##type, 0 \
	}

union ctf_value {
	uint64_t u;
	int64_t s;
	double real;
	const char *text; /* NULL is written as "" */
	struct {
		union {
			const uint64_t *words;
			const int32_t *ids;
		};
		uint32_t count;
	};
};

/* The type of a structure's member, for the types that the lists of fields use. */
#define CTF_C_TYPE_U8 uint8_t
#define CTF_C_TYPE_U32 uint32_t
#define CTF_C_TYPE_U64 uint64_t
#define CTF_C_TYPE_S32 int32_t
#define CTF_C_TYPE_S64 int64_t
#define CTF_C_TYPE_ADDRESS uint64_t
#define CTF_C_TYPE_SHORT_ADDRESS uint32_t
#define CTF_C_TYPE_STRING const char *
#define CTF_C_TYPE_WORDS struct words

#define CTF_MAX_FIELDS 24

/* A field, and where the class's structure keeps it. */
struct ctf_member {
	struct ctf_field field;
	size_t offset;
};

/* Two expansions of a list of F(type, name). For the second, `fields` must name the structure. */
#define CTF_DECLARE_MEMBER(type, name) CTF_C_TYPE_##type name;
#define CTF_DESCRIBE_MEMBER(type, name) { { #name, CTF_##type, 0 }, offsetof(fields, name) },

/* A field's name as text. It does not compile unless the structure has that member. */
#define CTF_FIELD_NAME(structure, name) _Generic(((structure *) 0)->name, default : #name)

struct ctf_class {
	const char *name;
	struct ctf_member members[CTF_MAX_FIELDS + 1]; /* ends with a NULL name */
};

struct ctf_schema {
	unsigned int count; /* ids run from 0 */
	struct ctf_class (*class)(unsigned int id);
	/* NULL, or the fields in the context of every event. That class has no name. */
	struct ctf_class (*context)(void);
};

/* The class's list of fields, to declare it to a writer. */
void ctf_class_fields(const struct ctf_class *class, struct ctf_field fields[CTF_MAX_FIELDS + 1]);
/* A value for each field, to write an event. FIELDS is the class's structure. */
void ctf_class_values(const struct ctf_class *class, const void *fields,
		      union ctf_value values[CTF_MAX_FIELDS]);
