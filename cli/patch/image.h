// SPDX-License-Identifier: MIT
/* What planning needs of an ELF file: its code, functions, imports and unwind information. */
#pragma once

#include "cli/symbols/binary.h"
#include "cli/util/error.h"

#include <elfutils/libdw.h>

struct image_section {
	uint64_t address, size;
	const uint8_t *bytes;
	bool is_code;
	bool has_pointers; /* may hold the absolute address of a label */
};

/* An address with several names has one of these for each, the best first. */
struct image_function {
	uint64_t address, size;
	const char *name;
	unsigned int rank;
	bool is_local;
};

struct image {
	struct binary *binary;
	GArray *sections;
	GArray *functions;   /* by address */
	GArray *starts;      /* in order: where a section, a symbol or an unwind entry begins */
	GHashTable *imports; /* the address of a slot, to the name of its function */
	Dwarf_CFI *cfi;      /* or NULL */
	uint64_t code_low, code_high;
	const char *objection; /* why none of it may be patched; or NULL */
};

/* BUILD_ID may be NULL. */
struct image *image_open(const char *path, const char *build_id, GError **error);
void image_close(struct image *image);
typedef struct image Image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_close)

/* These give NULL if there is none. */
const struct image_section *image_section_at(const struct image *image, uint64_t address);
const struct image_function *image_function_at(const struct image *image, uint64_t start);
const char *image_import_at(const struct image *image, uint64_t slot);

/* The last start that is not above an address in the code, and the first that is. */
uint64_t image_start_before(const struct image *image, uint64_t address);
uint64_t image_start_after(const struct image *image, uint64_t address);

/* Where the return address is, for the instructions up to `end`. */
struct return_place {
	uint64_t end;
	enum {
		PLACE_UNKNOWN, /* there is no unwind information */
		PLACE_OTHER,
		PLACE_BY_RSP,
		PLACE_BY_RBP,
	} base;
	int64_t offset;
};

struct return_place image_return_place(const struct image *image, uint64_t address);
