/* SPDX-License-Identifier: MIT */
/*
 * How `record --pid` gives filters to a running process: a file of NAME=VALUE items, each ended by
 * a zero, with the names of the library's variables. It counts only while its recorder holds an
 * exclusive flock() on it, and only if it belongs to root or to the process's user.
 */
#pragma once

#define LATE_FILTERS_DIRECTORY "/dev/shm"
/* The pid follows, as the process sees it. */
#define LATE_FILTERS_PREFIX "threadline.filters."
#define LATE_FILTERS_SIZE_MAX (128 << 10)
