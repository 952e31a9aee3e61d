/* SPDX-License-Identifier: MIT */
/* The code that sampled processes have mapped. */
#pragma once

#include "cli/session/sample/rules.h"

#include <glib.h>

/* An executable or library, however many processes map it; or one process's generated code. */
struct code_file {
	uint32_t id; /* in the trace; 0 until a frame or a thread refers to it */
	char *path;
	char *build_id;      /* or NULL */
	Elf *elf;            /* NULL for generated code, or if the file could not be opened */
	struct rules *rules; /* likewise */
	uint64_t entry;      /* where the kernel starts it, or 0 */
};

struct code_mapping {
	uint64_t start, end;
	uint64_t bias;          /* its addresses less those in the file */
	struct code_file *file; /* NULL for generated code */
};

/* As the kernel tells of an executable mapping. */
struct mapped_range {
	uint64_t start, size, offset, inode;
	const char *path;
};

/* Holds the files, which last as long as it does. */
struct code_store *code_store_create(void);
void code_store_destroy(struct code_store *store);
/* Gives the file its id, if it has none and one is left. */
uint32_t code_file_id(struct code_store *store, struct code_file *file);
/* Those that have one; id N is at index N - 1. */
const GPtrArray *code_store_numbered(const struct code_store *store);

/* One process. */
struct code_space {
	struct code_store *store;
	pid_t pid;
	GArray *mappings;            /* of struct code_mapping, in order of address */
	struct code_file *program;   /* or NULL */
	struct code_file *generated; /* its own: see code_space_generated() */
};

/* With the mappings of PARENT, or with NULL none. */
void code_space_init(struct code_space *space, struct code_store *store, pid_t pid,
		     const struct code_space *parent);
void code_space_deinit(struct code_space *space);
/* Replaces what it overlaps. The first file of a space is taken for its program. */
void code_space_map(struct code_space *space, const struct mapped_range *range);
/* Adds what /proc says that the process has now. */
void code_space_load(struct code_space *space);
/* NULL if no code is there. */
const struct code_mapping *code_space_find(const struct code_space *space, uint64_t address);
/* The module that stands for code in no file. */
struct code_file *code_space_generated(struct code_space *space);
