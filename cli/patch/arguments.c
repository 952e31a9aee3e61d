/* SPDX-License-Identifier: MIT */
/* Of several patterns that match, the last with TYPES counts. */
#include "cli/patch/arguments.h"

#include "cli/patch/planning.h"
#include "cli/signatures/typed.h"

#include <string.h>

void arguments_init(struct arguments *arguments, char **patterns, size_t first)
{
	size_t count = patterns ? g_strv_length(patterns) : 0;

	*arguments = (struct arguments){
		.patterns = g_new(struct argument_pattern, count),
		.count = count,
		.first = first,
		.libc_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	for (size_t i = 0; i < count; i++) {
		const char *end = patch_pattern_end(patterns[i]);

		arguments->patterns[i] = (struct argument_pattern){
			.glob = g_strndup(patterns[i], patch_glob_end(patterns[i]) - patterns[i]),
			.types = *end ? end + 1 : NULL,
			.whole = patterns[i],
		};
	}
}

void arguments_deinit(struct arguments *arguments)
{
	for (size_t i = 0; i < arguments->count; i++)
		g_free(arguments->patterns[i].glob);
	g_free(arguments->patterns);
	g_hash_table_unref(arguments->libc_names);
}

bool arguments_name_module(const struct arguments *arguments, const struct patch_target *target)
{
	for (size_t i = 0; i < arguments->count; i++)
		if (patch_pattern_applies(arguments->patterns[i].whole, target))
			return true;
	return false;
}

void arguments_begin_module(struct arguments *arguments, const struct patch_target *target,
			    const struct image *image, struct module_plan *plan)
{
	bool wants_names = false;

	arguments->target = target;
	arguments->image = image;
	arguments->plan = plan;
	for (size_t i = 0; i < arguments->count && strcmp(target->role, ROLE_LIBC) == 0; i++) {
		arguments->for_libc[i] =
			patch_pattern_applies(arguments->patterns[i].whole, target);
		wants_names |= arguments->for_libc[i];
	}
	for (guint i = 0; wants_names && i < image->functions->len; i++) {
		const char *name = g_array_index(image->functions, struct image_function, i).name;

		g_hash_table_add(arguments->libc_names, g_strndup(name, strcspn(name, "@")));
	}
}

static bool has_module(const struct argument_pattern *pattern)
{
	return *patch_glob_end(pattern->whole) == '@';
}

static const struct argument_pattern *prefer(struct arguments *arguments, size_t index,
					     const struct argument_pattern *found)
{
	const struct argument_pattern *pattern = &arguments->patterns[index];

	arguments->plan->header.matched[arguments->first + index] = true;
	return !found || (pattern->types && (!found->types || pattern > found)) ? pattern : found;
}

bool arguments_select(struct arguments *arguments, const char *symbol)
{
	const struct argument_pattern *found = NULL;

	for (size_t i = 0; i < arguments->count; i++)
		if (planning_selects(arguments->patterns[i].glob, symbol) &&
		    patch_pattern_applies(arguments->patterns[i].whole, arguments->target))
			found = prefer(arguments, i, found);
	return found;
}

const struct argument_pattern *arguments_of_function(struct arguments *arguments,
						     const struct image_function *function)
{
	const GArray *functions = arguments->image->functions;
	const struct image_function *end =
		(struct image_function *) functions->data + functions->len;
	const struct argument_pattern *found = NULL;

	for (const struct image_function *name = function;
	     name < end && name->address == function->address; name++) {
		for (size_t i = 0; i < arguments->count; i++) {
			const struct argument_pattern *pattern = &arguments->patterns[i];

			if (planning_selects(pattern->glob, name->name) &&
			    (!has_module(pattern) ||
			     patch_pattern_applies(pattern->whole, arguments->target)))
				found = prefer(arguments, i, found);
		}
	}
	return found;
}

/* What the source calls, where glibc's headers make it open64, __open_2 or __printf_chk. */
static char *name_in_source(const char *symbol)
{
	static const char *const prefixes[] = { "__isoc99_", "__isoc23_", "__" };
	static const char *const suffixes[] = { "_chk", "_2", "64" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(symbol, prefixes[i]))
			symbol += strlen(prefixes[i]);

	char *name = g_strdup(symbol);

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_str_has_suffix(name, suffixes[i]))
			name[strlen(name) - strlen(suffixes[i])] = '\0';
	return name;
}

const struct argument_pattern *arguments_of_import(struct arguments *arguments, const char *symbol,
						   bool anyway)
{
	const struct argument_pattern *found = NULL;
	g_autofree char *in_source = libc_types(symbol) ? name_in_source(symbol) : NULL;

	for (size_t i = 0; i < arguments->count; i++) {
		const struct argument_pattern *pattern = &arguments->patterns[i];
		bool applies = !has_module(pattern) ||
			       (arguments->for_libc[i] &&
				g_hash_table_contains(arguments->libc_names, symbol));
		bool is_meant =
			anyway || in_source || pattern->types || !strpbrk(pattern->glob, "*?[");

		/* A variant that checks its arguments has more of them than TYPES say. */
		if (applies && is_meant &&
		    (planning_selects(pattern->glob, symbol) ||
		     (in_source && !(pattern->types && strstr(symbol, "_chk")) &&
		      planning_selects(pattern->glob, in_source))))
			found = prefer(arguments, i, found);
	}
	return found;
}

void arguments_sign(struct arguments *arguments, const struct argument_pattern *pattern,
		    const struct image_function *function, const char *symbol)
{
	struct module_plan *plan = arguments->plan;
	const struct binary *binary = arguments->image->binary;
	Elf *elf = binary_debug_elf(binary) ? binary_debug_elf(binary) : binary_elf(binary);
	uint32_t offset =
		function ? signatures_add_function(&plan->signatures, elf,
						   &(struct entry_point){ function->address, symbol,
									  function->is_local },
						   pattern->types)
			 : signatures_add_import(&plan->signatures, symbol, pattern->types);

	g_array_index(plan->choices, struct choice, plan->choices->len - 1).lacks_types = !offset;
	g_array_index(plan->sites, struct plan_site, plan->sites->len - 1).signature =
		offset ? offset : signatures_add_unknown(&plan->signatures);
}
