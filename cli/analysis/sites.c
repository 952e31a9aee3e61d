/* SPDX-License-Identifier: MIT */
/* Passes over the frames that every use of a lock has in common. */
#include "cli/analysis/sites.h"

#include "cli/util/names.h"

#include <string.h>

/*
 * A method of a class that is named for a lock or a condition; or a function whose name ends with
 * the word lock or unlock, or has the word mutex, rwlock, cond or sem first or after a prefix.
 */
#define WRAPPER                                                                                 \
	"(Mutex|Lock|Locker|Guard|Cond|CondVar|Condition|ConditionVariable|Semaphore)::[^:]+$|" \
	"(^|_|::)(?i:(un|try|rd|wr|read|write)?lock)(_shared)?$|[a-z](Lock|Unlock)$|"           \
	"^([a-z]+_+)?(mutex|rwlock|cond|sem)_[a-z]+$"

/* Every std::mutex is locked in std::mutex::lock(), which says nothing of this one. */
bool function_is_runtime(const struct function *function)
{
	static const char *const prefixes[] = { "_ZSt",
						"_ZNSt",
						"_ZNKSt",
						"_ZZSt",
						"_ZZNSt",
						"_ZNKRSt",
						"_ZNOSt",
						"_ZNSa",
						"_ZN9__gnu_cxx",
						"_ZNK9__gnu_cxx",
						"execute_native_thread_routine" };
	static const char *const modules[] = { "/libstdc++.so", "/libc++.so", "/libc.so" };

	for (size_t i = 0; function->symbol && i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(function->symbol, prefixes[i]))
			return true;
	for (size_t i = 0; function->module && i < G_N_ELEMENTS(modules); i++)
		if (strstr(function->module->path, modules[i]))
			return true;
	return strstr(function->name, "__gthread_") || strstr(function->name, "__glibcxx_");
}

static bool is_wrapper(const struct function *function)
{
	static GRegex *wrapper;
	g_autofree char *name = bare_function_name(function->name);

	if (!wrapper)
		wrapper = g_regex_new(WRAPPER, G_REGEX_RAW, 0, NULL);
	return g_regex_match(wrapper, name, 0, NULL);
}

struct call_path *path_without_runtime(const struct call_path *path)
{
	if (!path || path->depth == 0)
		return NULL;

	struct call_path *own = g_memdup2(path, sizeof(*path) + path->depth * sizeof(void *));
	uint32_t depth = 0;

	for (uint32_t i = 0; i < path->depth; i++)
		if (!function_is_runtime(path->functions[i]))
			own->functions[depth++] = path->functions[i];
	own->depth = depth ? depth : path->depth;
	return own;
}

const struct function *place_of_use(const struct call_path *path)
{
	for (uint32_t i = path->depth; i-- > 0;)
		if (!function_is_runtime(path->functions[i]))
			return path->functions[i];
	return path->functions[path->depth - 1];
}

const struct function *call_site(const struct call_path *path)
{
	for (uint32_t i = path->depth; i-- > 0;)
		if (!function_is_runtime(path->functions[i]) && !is_wrapper(path->functions[i]))
			return path->functions[i];
	return place_of_use(path);
}
