// SPDX-License-Identifier: MIT
/* The plan for one module while it is being made: its sites, with their code, and its edits. */
#pragma once

#include "cli/patch/entry.h"
#include "cli/signatures/signatures.h"

#include <stdio.h>

/* A function or an import that was selected. */
struct choice {
	char *name; /* its symbol */
	uint64_t size;
	const char *reason; /* why it is left alone; NULL if it is traced */
	bool lacks_types;   /* its values are wanted, and all are unknown */
};

struct module_plan {
	struct plan_header header;
	GArray *sites, *edits;
	GString *names;
	struct signatures signatures;
	GArray *choices;
	GHashTable
		*import_sites; /* the address of a slot, to one more than the index of its site */
	GHashTable *displaced; /* the addresses of the instructions that sites have taken over */
};

struct module_plan *module_plan_create(void);
void module_plan_destroy(struct module_plan *plan);
void module_plan_write(struct module_plan *plan, FILE *out);

void module_plan_choose(struct module_plan *plan, const char *name, uint64_t size,
			const char *reason);

/* Imports come first, then entries, and then the calls of imports that no entry has displaced. */
void module_plan_add_import(struct module_plan *plan, uint64_t slot, const char *name);
void module_plan_add_entry(struct module_plan *plan, const struct image_function *function,
			   enum site_kind kind, const struct displaced *displaced);
/* INSTRUCTION jumps or calls through the slot of an import that was added. */
void module_plan_redirect(struct module_plan *plan, const struct instruction *instruction);
bool module_plan_has_entry(const struct module_plan *plan, uint64_t entry);
bool module_plan_has_import(const struct module_plan *plan, uint64_t slot);
