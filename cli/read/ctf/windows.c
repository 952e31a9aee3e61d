/* SPDX-License-Identifier: MIT */
/* Finds libbabeltrace2's windows among this process's mappings, and drops their pages. */
#include "cli/read/ctf/windows.h"

#include "cli/ctf/files.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SHORTEST_INTERVAL (1u << 20)
/* Keeps the search cheap where thousands of streams make the list of mappings long. */
#define INTERVAL_PER_LISTED_BYTE 32

/* Other read-only mappings, such as a library's relocations, would lose what was written there. */
static bool is_stream_file(const char *path)
{
	g_autofree char *directory = g_path_get_dirname(path);

	return has_metadata(directory);
}

/* A line of /proc/self/maps is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void drop_if_window(char *line)
{
	char *at;
	uintptr_t start = strtoul(line, &at, 16), end = *at ? strtoul(at + 1, &at, 16) : 0;
	const char *path = strchr(at, '/');

	if (end > start + SHORTEST_INTERVAL && g_str_has_prefix(at, " r--p ") && path &&
	    is_stream_file(path))
		madvise((void *) start, end - start, MADV_DONTNEED);
}

void windows_note_progress(size_t bytes)
{
	static size_t progress, interval = SHORTEST_INTERVAL;
	g_autofree char *maps = NULL;
	size_t length;
	char *rest;

	progress += bytes;
	if (progress < interval)
		return;
	progress = 0;
	if (!g_file_get_contents("/proc/self/maps", &maps, &length, NULL))
		return;
	interval = MAX(SHORTEST_INTERVAL, INTERVAL_PER_LISTED_BYTE * length);
	for (char *line = strtok_r(maps, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		drop_if_window(line);
}
