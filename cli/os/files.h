/* SPDX-License-Identifier: MIT */
/* Small files, directory trees and free space. */
#pragma once

#include <stdint.h>

/* The first line of a small file such as a sysctl, or NULL. */
char *read_first_line(const char *path);
/* Does nothing for -1, which is what it leaves. */
void close_descriptor(int *fd);

/* Calls VISIT for each regular file below a directory. Follows no symbolic link. */
void walk_files(const char *directory, void (*visit)(const char *path, void *data), void *data);
uint64_t tree_size(const char *directory);
/* In bytes; UINT64_MAX if the file system has no limit, or that is unknown. */
uint64_t free_space(const char *directory);
uint64_t shared_memory_free(void);

/* A place relative to the prefix that the running executable is in; NULL if nothing is there. */
char *find_installed(const char *relative_path);
