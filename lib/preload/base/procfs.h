/* SPDX-License-Identifier: MIT */
/* What only the kernel can tell, read without stdio or malloc. */
#pragma once

#include "lib/preload/base/base.h"

/* Reads the start of a small file as a string, which is empty on failure. */
void procfs_read(const char *path, char *text, size_t size);

/* When this process was forked, in the kernel's own unit; 0 if unknown. */
uint64_t procfs_birth(void);
/* Whether the main thread has exited while others go on. */
bool procfs_main_has_exited(void);
/* The thread of process PARENT that has CHILD as its child; 0 if unknown. */
int32_t procfs_parent_thread(int32_t parent, int32_t child);
