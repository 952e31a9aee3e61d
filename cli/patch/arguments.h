/* SPDX-License-Identifier: MIT */
/* Plans --args: which pattern means a function or an import, and the signature that it gets. */
#pragma once

#include "cli/patch/module-plan.h"

struct argument_pattern {
	char *glob;
	const char *types; /* or NULL */
	const char *whole;
};

/* It lasts from one module to the next. */
struct arguments {
	struct argument_pattern *patterns;
	size_t count;
	size_t first;                     /* the place of the first pattern in a plan's `matched` */
	bool for_libc[PLAN_PATTERNS_MAX]; /* these mean the executable's imports of its functions */
	GHashTable *libc_names;

	/* Of the module in hand. */
	const struct patch_target *target;
	const struct image *image;
	struct module_plan *plan;
};

/* PATTERNS may be NULL. */
void arguments_init(struct arguments *arguments, char **patterns, size_t first);
void arguments_deinit(struct arguments *arguments);
/* Whether a pattern names this module. */
bool arguments_name_module(const struct arguments *arguments, const struct patch_target *target);
/* libc must come before the executable. */
void arguments_begin_module(struct arguments *arguments, const struct patch_target *target,
			    const struct image *image, struct module_plan *plan);

/* Whether a function is to be patched for its arguments. */
bool arguments_select(struct arguments *arguments, const char *symbol);
/*
 * The pattern for a function that is traced anyway, by any of its names; or NULL. One without
 * @MODULE holds in a library too, since the executable's import is then not traced.
 */
const struct argument_pattern *arguments_of_function(struct arguments *arguments,
						     const struct image_function *function);
/* Unless it is traced ANYWAY, a wildcard takes only an import whose types are known. */
const struct argument_pattern *arguments_of_import(struct arguments *arguments, const char *symbol,
						   bool anyway);

/* For the site and the choice that were added last. FUNCTION is NULL for an import. */
void arguments_sign(struct arguments *arguments, const struct argument_pattern *pattern,
		    const struct image_function *function, const char *symbol);
