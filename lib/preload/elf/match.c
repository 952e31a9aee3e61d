/* SPDX-License-Identifier: MIT */
/* Finds the name that the command would show for a symbol. */
#include "lib/preload/elf/match.h"

#include <stdlib.h>
#include <string.h>

static char *given_name(const char *given, const char *symbol)
{
	size_t length = strlen(symbol);

	for (const char *at = given; (at = strstr(at, symbol)); at++)
		if ((at == given || at[-1] == '\n') && at[length] == ' ')
			return strndup(at + length + 1, strcspn(at + length + 1, "\n"));
	return NULL;
}

void symbol_names_init(struct symbol_names *names, const char *symbol, const char *given,
		       demangler *demangle)
{
	size_t length = symbol_length(symbol);
	int status;

	names->symbol = symbol[length] ? strndup(symbol, length) : NULL;
	if (names->symbol)
		symbol = names->symbol;
	names->name = given && symbol[0] == '_' ? given_name(given, symbol) : NULL;
	if (!names->name && demangle && strncmp(symbol, "_Z", 2) == 0)
		names->name = demangle(symbol, NULL, NULL, &status);
	function_names_init(&names->forms, symbol, names->name ? names->name : symbol);
}

void symbol_names_deinit(struct symbol_names *names)
{
	function_names_deinit(&names->forms);
	free(names->symbol);
	free(names->name);
}
