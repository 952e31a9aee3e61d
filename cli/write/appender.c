/* SPDX-License-Identifier: MIT */
/* Appends blocks to files. A block belongs to the side that last took it from a queue. */
#include "cli/write/appender.h"

#include "cli/util/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The caller waits when this many are still to be written. */
#define BLOCKS 8

struct block {
	const char *path; /* NULL ends the thread */
	char *data;
	size_t capacity, size;
	GError *failure;
};

static bool append(const char *path, const char *data, size_t size, GError **error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	if (fd < 0)
		return fail_errno(error, "cannot create %s", path);
	for (ssize_t count; size > 0; data += count, size -= count) {
		count = TEMP_FAILURE_RETRY(write(fd, data, size));
		if (count < 0) {
			set_errno_error(error, "cannot write %s", path);
			close(fd);
			return false;
		}
	}
	return close(fd) == 0 || fail_errno(error, "cannot write %s", path);
}

static void *run(void *data)
{
	const struct appender *appender = data;

	for (bool more = true, ok = true; more;) {
		struct block *block = g_async_queue_pop(appender->waiting);

		more = block->path != NULL;
		ok = more && ok && append(block->path, block->data, block->size, &block->failure);
		g_async_queue_push(appender->written, block);
	}
	return NULL;
}

static struct block *take_block(struct appender *appender)
{
	struct block *block = g_async_queue_pop(appender->written);

	if (block->failure)
		appender->failure = g_steal_pointer(&block->failure);
	return block;
}

void appender_start_thread(struct appender *appender)
{
	if (appender->failure)
		return;
	appender->waiting = g_async_queue_new();
	appender->written = g_async_queue_new();
	appender->thread = g_thread_try_new("append", run, appender, NULL);
	for (int i = 0; appender->thread && i < BLOCKS; i++)
		g_async_queue_push(appender->written, g_new0(struct block, 1));
}

void appender_stop_thread(struct appender *appender)
{
	if (appender->thread) {
		struct block *block = take_block(appender);

		block->path = NULL;
		g_async_queue_push(appender->waiting, block);
		g_thread_join(g_steal_pointer(&appender->thread));
		for (int i = 0; i < BLOCKS; i++) {
			block = take_block(appender);
			g_free(block->data);
			g_free(block);
		}
	}
	g_clear_pointer(&appender->waiting, g_async_queue_unref);
	g_clear_pointer(&appender->written, g_async_queue_unref);
}

void appender_add(struct appender *appender, const char *path, char **data, size_t *capacity,
		  size_t size)
{
	if (appender->failure)
		return;
	if (!appender->thread) {
		append(path, *data, size, &appender->failure);
		return;
	}

	struct block *block = take_block(appender), full = { path, *data, *capacity, size, NULL };

	*data = block->data;
	*capacity = block->capacity;
	*block = full;
	g_async_queue_push(appender->waiting, block);
}
