// SPDX-License-Identifier: MIT
/*
 * The plan for patching one module, which threadline-planner writes and the library applies, and
 * the patterns that select it. Both come from one build, so the layout is no promise.
 *
 *     threadline-planner VERSION [OPTION]... -- ROLE NAME PATH BUILD_ID [ROLE NAME PATH
 * BUILD_ID]...
 *
 * writes one plan for each module to its standard output: a header, sites, edits, names and
 * signatures.
 * Addresses are as in the ELF file.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PATCH_VARIABLE "THREADLINE_PATCH"
#define ARGS_VARIABLE "THREADLINE_ARGS"
#define LIBCALLS_VARIABLE "THREADLINE_LIBCALLS"
#define PLANNER_VARIABLE "THREADLINE_PLANNER"

#define PLAN_VERSION "1"
#define PLAN_PATTERNS_MAX 256
#define PLAN_PROBLEM_MAX 240
/* An entry is overwritten with one `jmp rel32`. */
#define PLAN_JUMP_SIZE 5
/* Enough for what replaces the longest instructions that can begin within those bytes. */
#define PLAN_BODY_MAX 56
#define PLAN_FIXUPS_MAX 4
#define PLAN_EDIT_MAX 8

#define ROLE_EXECUTABLE "executable"
#define ROLE_LIBRARY "library"
#define ROLE_LIBC "libc"
#define ROLE_TRACER "tracer" /* the loader, our libraries, and those that they need */

enum site_kind {
	SITE_TRACED,
	/* Not traced: the function looks at its return address, and must find the true one. */
	SITE_REVEAL,
};

/* Four bytes of a body, which must hold the distance from a place in that body to a target. */
struct plan_fixup {
	uint64_t target; /* an address, or the index of a site */
	uint8_t at, from;
	bool to_site;
};

/* Code that runs in place of a function's first instructions, or of a jump through an import. */
struct plan_site {
	uint64_t function;  /* what the trace calls it; of an import, the address of its slot */
	uint32_t name;      /* where its symbol is among the names */
	uint32_t signature; /* where that is among the signatures; 0 unless its values are wanted */
	uint8_t kind;
	uint8_t size, fixup_count;
	uint8_t body[PLAN_BODY_MAX]; /* what is left to do once the entry is recorded */
	struct plan_fixup fixups[PLAN_FIXUPS_MAX];
};

/* Bytes of the module that become a jump or a call to a site. They end with its distance. */
struct plan_edit {
	uint64_t address;
	uint32_t site;
	uint8_t size;
	uint8_t original[PLAN_EDIT_MAX], replacement[PLAN_EDIT_MAX];
};

struct plan_header {
	uint32_t site_count, edit_count;
	uint64_t names_size, signatures_size; /* multiples of 8 */
	uint32_t traced, left_alone;          /* of the functions and imports that were selected */
	bool matched[PLAN_PATTERNS_MAX];
	char problem[PLAN_PROBLEM_MAX]; /* what to warn of; or empty */
};

static inline const struct plan_site *plan_sites(const struct plan_header *plan)
{
	return (const struct plan_site *) (plan + 1);
}

static inline const struct plan_edit *plan_edits(const struct plan_header *plan)
{
	return (const struct plan_edit *) (plan_sites(plan) + plan->site_count);
}

static inline const char *plan_names(const struct plan_header *plan)
{
	return (const char *) (plan_edits(plan) + plan->edit_count);
}

/* Where the next module's plan begins. */
static inline const struct plan_header *plan_end(const struct plan_header *plan)
{
	return (const struct plan_header *) (plan_names(plan) + plan->names_size +
					     plan->signatures_size);
}

/* A module, as a pattern sees it. NAME is the loader's, and PATH has no symbolic links. */
struct patch_target {
	const char *role, *name, *path, *build_id;
};

/* The '=' in GLOB[@MODULE]=TYPES; or the end of a pattern that has none. */
const char *patch_pattern_end(const char *pattern);
/* The '@' in GLOB@MODULE; or else the same. */
const char *patch_glob_end(const char *pattern);
bool patch_pattern_applies(const char *pattern, const struct patch_target *target);
/* The role of the library that has this file name. */
const char *patch_library_role(const char *path);
