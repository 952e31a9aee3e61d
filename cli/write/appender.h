/* SPDX-License-Identifier: MIT */
/* Appends blocks to files, at once or from a thread of its own. It keeps no file open. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* All zeros is one that writes at once. */
struct appender {
	GError *failure; /* the first; nothing is written after it */
	GThread *thread;
	GAsyncQueue *waiting, *written;
};

/* Filling the page cache takes a third of an export's time, which another CPU can spend. */
void appender_start_thread(struct appender *appender);
/* Waits for what was given, and writes at once from then on. */
void appender_stop_thread(struct appender *appender);

/*
 * Appends the first SIZE bytes of *DATA, which has *CAPACITY, and may exchange it for another
 * buffer. PATH must last until the thread is stopped.
 */
void appender_add(struct appender *appender, const char *path, char **data, size_t *capacity,
		  size_t size);
