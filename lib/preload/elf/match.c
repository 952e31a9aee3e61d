/* SPDX-License-Identifier: MIT */
/* A function's symbol, its demangled name, and that name without return type and parameters. */
#include "lib/preload/elf/match.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char *parameters_of(const char *name)
{
	const char *at = strrchr(name, ')');

	for (int depth = 0; at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (depth == 0)
			return at;
	}
	return name + strlen(name);
}

/* Only a template's name has a return type, which ends at the last space outside all brackets. */
static const char *after_return_type(const char *name, const char *end)
{
	const char *start = name;
	int depth = 0;

	if (end == name || end[-1] != '>')
		return name;
	for (const char *at = name; at < end; at++) {
		if (depth == 0 && strncmp(at, "operator", strlen("operator")) == 0)
			break;
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (depth == 0 && *at == ' ')
			start = at + 1;
	}
	return start;
}

void function_names_init(struct function_names *names, const char *symbol, demangler *demangle)
{
	int status;

	*names = (struct function_names){ .symbol = symbol };
	if (demangle && strncmp(symbol, "_Z", 2) == 0)
		names->full = demangle(symbol, NULL, NULL, &status);
	if (!names->full)
		return;

	const char *end = parameters_of(names->full);
	const char *start = after_return_type(names->full, end);

	names->bare = strndup(start, (size_t) (end - start));
}

void function_names_deinit(struct function_names *names)
{
	free(names->full);
	free(names->bare);
}

/* A name pasted as it is matches too, though "operator[]" is no glob for itself. */
static bool matches(const char *name, const char *glob)
{
	return name && (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0);
}

bool function_names_match(const struct function_names *names, const char *glob)
{
	/* A mangled symbol is matched only on purpose: "*3*" is not meant for "_Z3foov". */
	if (names->full && strncmp(glob, "_Z", 2) != 0)
		return matches(names->full, glob) || matches(names->bare, glob);
	return matches(names->symbol, glob);
}
