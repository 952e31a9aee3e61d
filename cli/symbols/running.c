/* SPDX-License-Identifier: MIT */
/* Reads each file that a process has mapped as code. */
#include "cli/symbols/running.h"

#include "cli/symbols/binary.h"
#include "cli/symbols/elf-file.h"
#include "cli/symbols/saved.h"

static void add_module(GHashTable *saved, pid_t pid, const char *path)
{
	g_autofree char *reachable = g_strdup_printf("/proc/%d/root%s", (int) pid, path);
	struct binary *binary = binary_open(&(struct module){ .path = reachable }, NULL, NULL);

	if (!binary)
		return;

	g_autofree char *build_id = elf_file_build_id(binary_elf(binary));
	struct table *table =
		saved_get(saved, &(struct module){ .path = path, .build_id = build_id });

	for (int kind = 0; kind < SYMBOL_KINDS; kind++) {
		const GArray *entries = binary_table(binary)->entries[kind];

		for (guint i = 0; i < entries->len; i++)
			table_add(table, kind, &g_array_index(entries, struct table_entry, i));
	}
	binary_close(binary);
}

GHashTable *running_symbols(pid_t pid)
{
	g_autoptr(GRegex) code = g_regex_new("^\\S+ r-xp (?:\\S+ +){3}(/.*)$",
					     G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *maps_path = g_strdup_printf("/proc/%d/maps", (int) pid);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *maps = NULL;
	GHashTable *saved = saved_create();

	if (!g_file_get_contents(maps_path, &maps, NULL, NULL))
		return saved;
	for (g_regex_match(code, maps, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		char *path = g_match_info_fetch(match, 1);

		if (g_hash_table_add(seen, path))
			add_module(saved, pid, path);
	}
	return saved;
}
