// SPDX-License-Identifier: MIT
/* Which modules a pattern of --patch or --args means. */
#include "lib/format/patch.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

const char *patch_pattern_end(const char *pattern)
{
	const char *equals = strrchr(pattern, '='), *name = strstr(pattern, "operator");

	if (!equals)
		return strchr(pattern, '\0');
	name = name ? name + strlen("operator") : NULL;
	/* As in "Date::operator==" and "operator+=(*)". */
	if (name && name + strspn(name, "=!<>+-*/%&|^") > equals && strchr("@*(>", equals[1]))
		return strchr(pattern, '\0');
	return equals;
}

const char *patch_glob_end(const char *pattern)
{
	const char *at = strchrnul(pattern, '@'), *end = patch_pattern_end(pattern);

	return at < end ? at : end;
}

/* "libz" and "libz.so.1" both mean libz.so.1.2.13. */
static bool names_file(const char *glob, const char *path)
{
	char name[NAME_MAX + 1] = "";

	if (strchr(glob, '/'))
		return fnmatch(glob, path, 0) == 0;
	strncat(name, basename(path), NAME_MAX);
	while (fnmatch(glob, name, 0) != 0) {
		char *dot = strrchr(name, '.');

		if (!dot)
			return false;
		*dot = '\0';
	}
	return true;
}

bool patch_pattern_applies(const char *pattern, const struct patch_target *target)
{
	const char *at = patch_glob_end(pattern);
	size_t length = (size_t) (patch_pattern_end(pattern) - at);
	char module[PATH_MAX] = "";

	if (*at != '@')
		return strcmp(target->role, ROLE_EXECUTABLE) == 0;
	strncat(module, at + 1, length < sizeof(module) ? length - 1 : 0);
	return names_file(module, target->name) || names_file(module, target->path);
}

const char *patch_library_role(const char *path)
{
	static const char *const tracers[] = { "ld-linux*",    "libthreadline*", "liblttng-ust*",
					       "liburcu*",     "libnuma",        "libgcc_s",
					       "lib[ahlmt]san" };

	if (names_file("libc.so.6", path))
		return ROLE_LIBC;
	for (size_t i = 0; i < sizeof(tracers) / sizeof(*tracers); i++)
		if (names_file(tracers[i], path))
			return ROLE_TRACER;
	return ROLE_LIBRARY;
}
