/* SPDX-License-Identifier: MIT */
/* The command's side of lib/format/names.h. */
#include "cli/util/names.h"

#include "lib/format/names.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

/* Like all of GLib's allocation, this does not fail. */
static char *shorten(const char *name, enum name_form form)
{
	char *shorter = name_shorten(name, form);

	return shorter ? shorter : g_strdup(name);
}

char *bare_function_name(const char *name)
{
	return shorten(name, NAME_BARE);
}

char *qualified_function_name(const char *name)
{
	return shorten(name, NAME_QUALIFIED);
}

char *template_function_name(const char *name)
{
	return shorten(name, NAME_TEMPLATE);
}

const char *function_parameters(const char *name)
{
	const char *at = strrchr(name, ')');

	for (int depth = 0; at && at >= name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (depth == 0)
			return at;
	}
	return NULL;
}

char *function_name_alone(const char *name)
{
	const char *parameters = function_parameters(name);

	/* Other brackets, as in "(anonymous namespace)::table", have more of the name behind them.
	 */
	return parameters && !strchr(strrchr(name, ')'), ':') ? g_strndup(name, parameters - name)
							      : g_strdup(name);
}

char *symbol_name(const char *symbol)
{
	g_autofree char *plain = g_strndup(symbol, symbol_length(symbol));
	char *name = cplus_demangle(plain, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);

	return name ? name : g_steal_pointer(&plain);
}

bool patterns_match_function(char *const *globs, const char *symbol, const char *name)
{
	struct function_names names;

	function_names_init(&names, symbol, name);
	while (*globs && !function_names_match(&names, *globs))
		globs++;
	function_names_deinit(&names);
	return *globs != NULL;
}

bool pattern_matches_symbol(const char *glob, const char *symbol)
{
	g_autofree char *plain = g_strndup(symbol, symbol_length(symbol));
	g_autofree char *name = symbol_name(plain);

	return patterns_match_function((char *[]){ (char *) glob, NULL }, plain, name);
}
