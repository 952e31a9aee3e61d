/* SPDX-License-Identifier: MIT */
/* Keeps the variables that tracing depends on, and puts them back where they are missing. */
#include "lib/preload/process/environment.h"

#include "lib/format/spool.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define OUR_LIBRARIES "libthreadline"
/* Lists the variables that were added, each followed by its '='. */
#define ADDED "THREADLINE_ADDED="
#define CARRIED_MAX 32

static char *carried[CARRIED_MAX]; /* NAME=VALUE */
static size_t carried_count, carried_size;

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t name_length(const char *variable)
{
	return strcspn(variable, "=") + 1;
}

static const char *find(char *const *envp, const char *variable)
{
	for (; envp && *envp; envp++)
		if (strncmp(*envp, variable, name_length(variable)) == 0)
			return *envp;
	return NULL;
}

static size_t count_variables(char *const *envp)
{
	size_t count = 0;

	while (envp && envp[count])
		count++;
	return count;
}

/* The user's own preloads are the program's to drop. */
static void keep_our_libraries(char *variable)
{
	char *out = variable + strlen(PRELOAD);

	for (char *at = out; *at;) {
		size_t length = strcspn(at, ": ");
		char *next = at + length + (at[length] != '\0');

		if (memmem(at, length, OUR_LIBRARIES, strlen(OUR_LIBRARIES))) {
			if (out[-1] != '=')
				*out++ = ':';
			memmove(out, at, length);
			out += length;
		}
		at = next;
	}
	*out = '\0';
}

static void carry(const char *variable)
{
	static const char *const prefixes[] = { PRELOAD,      "THREADLINE_",   "LTTNG_HOME=",
						"LTTNG_UST_", "ASAN_OPTIONS=", "TSAN_OPTIONS=" };
	size_t size = strlen(variable) + 1;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes) && carried_count < CARRIED_MAX; i++) {
		bool wanted = starts_with(variable, prefixes[i]) && !starts_with(variable, ADDED);
		char *copy = wanted && strchr(variable, '=') ? pool_alloc(size) : NULL;

		if (!copy)
			continue;
		memcpy(copy, variable, size);
		if (starts_with(copy, PRELOAD))
			keep_our_libraries(copy);
		carried[carried_count++] = copy;
		carried_size += size;
	}
}

/* Into a new array: the auxiliary vector is found by walking the first to its end. */
static void remove_added(void)
{
	const char *added = find(environ, ADDED);
	char **list = added ? pool_alloc((count_variables(environ) + 1) * sizeof(*list)) : NULL;
	char **out = list;

	if (!list)
		return;
	for (char **at = environ; at && *at; at++) {
		const char *name = added;

		while (*name && strncmp(name, *at, name_length(name)) != 0)
			name += min_size(name_length(name), strlen(name));
		if (!*name)
			*out++ = *at;
	}
	*out = NULL;
	environ = list;
}

void environment_init(void)
{
	for (char **at = environ; config.spool && at && *at; at++)
		carry(*at);
	remove_added();
}

/* A recorder among the program's children has its own plans for the environment. */
static bool lacks_any(char *const *envp)
{
	const char *preload = find(envp, PRELOAD), *spool = find(envp, SPOOL_VARIABLE "=");

	if (!carried_count || (spool && strcmp(spool + name_length(spool), config.spool) != 0))
		return false;
	for (size_t i = 0; i < carried_count; i++)
		if (!find(envp, carried[i]))
			return true;
	return preload && !strstr(preload, OUR_LIBRARIES);
}

static size_t text_room(char *const *envp)
{
	const char *preload = find(envp, PRELOAD);

	return sizeof(ADDED) + 2 * carried_size + (preload ? strlen(preload) : 0);
}

size_t environment_room(char *const *envp)
{
	if (!lacks_any(envp))
		return 1;
	return (count_variables(envp) + carried_count + 2) * sizeof(char *) + text_room(envp);
}

/* Stores the variables to put in front of ENVP, with their text at TEXT. Returns their end. */
static char **list_additions(char *const *envp, char **out, char *text)
{
	const char *preload = find(envp, PRELOAD);

	for (size_t i = 0; preload && !strstr(preload, OUR_LIBRARIES) && i < carried_count; i++) {
		if (starts_with(carried[i], PRELOAD)) {
			*out++ = text;
			text = stpcpy(stpcpy(stpcpy(text, carried[i]), ":"),
				      preload + strlen(PRELOAD));
			text++;
			break;
		}
	}
	*out++ = text;
	text = stpcpy(text, ADDED);
	for (size_t i = 0; i < carried_count; i++) {
		if (!find(envp, carried[i])) {
			*out++ = carried[i];
			text = mempcpy(text, carried[i], name_length(carried[i]));
		}
	}
	*text = '\0';
	*out = NULL;
	return out;
}

char *const *environment_complete(char *const *envp, void *room)
{
	if (!lacks_any(envp))
		return envp;

	char **list = room;
	char *text = (char *) (list + count_variables(envp) + carried_count + 2);
	char **out = list_additions(envp, list, text);
	bool replaced_preload = starts_with(list[0], PRELOAD);

	for (; envp && *envp; envp++)
		if (!replaced_preload || !starts_with(*envp, PRELOAD))
			*out++ = *envp;
	*out = NULL;
	return list;
}

#define SHELL "exec /bin/sh -c "
#define SHELL_NAME "sh"
#define QUOTED(length) (4 * (length) + 3)

size_t environment_wrap_room(const char *command)
{
	if (!command || !lacks_any(environ))
		return 1;
	return text_room(environ) + QUOTED(2 * text_room(environ)) + sizeof(SHELL) +
	       QUOTED(strlen(command)) + sizeof(SHELL_NAME);
}

static char *quote(char *out, const char *text)
{
	*out++ = '\'';
	for (; *text; text++)
		out = *text == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, text, 1);
	return stpcpy(out, "' ");
}

const char *environment_wrap(const char *command, char *room)
{
	char *additions[CARRIED_MAX + 2];

	if (!command || !lacks_any(environ))
		return command;

	char *wrapped = room + text_room(environ), *out = wrapped;

	list_additions(environ, additions, room);
	for (char **at = additions; *at; at++)
		out = quote(mempcpy(out, *at, name_length(*at)), *at + name_length(*at));
	stpcpy(quote(stpcpy(out, SHELL), command), SHELL_NAME);
	return wrapped;
}
