/* SPDX-License-Identifier: MIT */
/* Small files of /proc and /sys. */
#include "lib/preload/base/procfs.h"

#include "lib/preload/base/real.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void procfs_read(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	text[length > 0 ? length : 0] = '\0';
	if (fd >= 0)
		close_own(fd);
}

/* A field of /proc/self/stat, numbered as in proc(5), from the third on. */
static const char *stat_field(char *text, size_t size, int number)
{
	procfs_read("/proc/self/stat", text, size);

	/* The second is the name, which may hold spaces and brackets; nothing after it does. */
	const char *at = strrchr(text, ')');

	for (int i = 2; at && i < number; i++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

uint64_t procfs_birth(void)
{
	char text[512];

	return strtoull(stat_field(text, sizeof(text), 22), NULL, 10);
}

bool procfs_main_has_exited(void)
{
	char text[512];

	return *stat_field(text, sizeof(text), 3) == 'Z';
}

static bool lists_child(int tasks, const char *tid, int32_t child)
{
	char text[512];
	int32_t number = 0;
	bool found = false;
	ssize_t length;

	snprintf(text, sizeof(text), "%s/children", tid);

	int fd = openat(tasks, text, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	while (!found && (length = read(fd, text, sizeof(text))) > 0) {
		for (ssize_t i = 0; i < length; i++) {
			found |= text[i] == ' ' && number == child;
			number = text[i] == ' ' ? 0 : number * 10 + (text[i] - '0');
		}
	}
	close_own(fd);
	return found;
}

int32_t procfs_parent_thread(int32_t parent, int32_t child)
{
	_Alignas(struct dirent64) char entries[2048];
	int32_t thread = 0;
	ssize_t length;

	snprintf(entries, sizeof(entries), "/proc/%d/task", parent);

	int tasks = open(entries, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (tasks < 0)
		return 0;
	while (!thread && (length = getdents64(tasks, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; !thread && at < length;) {
			const struct dirent64 *entry = (const void *) (entries + at);

			if (entry->d_name[0] != '.' && lists_child(tasks, entry->d_name, child))
				thread = (int32_t) strtol(entry->d_name, NULL, 10);
			at += entry->d_reclen;
		}
	}
	close_own(tasks);
	return thread;
}
