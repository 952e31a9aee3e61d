/* SPDX-License-Identifier: MIT */
/* Small files, directory trees and free space. */
#include "cli/os/files.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

char *read_first_line(const char *path)
{
	char *text;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	text[strcspn(text, "\n")] = '\0';
	return text;
}

void close_descriptor(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void walk_files(const char *directory, void (*visit)(const char *path, void *data), void *data)
{
	g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		struct stat status;

		if (lstat(path, &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode))
			walk_files(path, visit, data);
		else if (S_ISREG(status.st_mode))
			visit(path, data);
	}
}

static void add_size(const char *path, void *total)
{
	struct stat status;

	if (stat(path, &status) == 0)
		*(uint64_t *) total += status.st_size;
}

uint64_t tree_size(const char *directory)
{
	uint64_t total = 0;

	walk_files(directory, add_size, &total);
	return total;
}

uint64_t free_space(const char *directory)
{
	struct statvfs disk;

	if (!directory || statvfs(directory, &disk) != 0 || disk.f_blocks == 0)
		return UINT64_MAX;
	return (uint64_t) disk.f_bavail * disk.f_frsize;
}

uint64_t shared_memory_free(void)
{
	return free_space("/dev/shm");
}

char *find_installed(const char *relative_path)
{
	g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);

	if (!executable)
		return NULL;

	g_autofree char *bin = g_path_get_dirname(executable);
	g_autofree char *prefix = g_path_get_dirname(bin);
	g_autofree char *path = g_build_filename(prefix, relative_path, NULL);

	return access(path, F_OK) == 0 ? g_steal_pointer(&path) : NULL;
}
