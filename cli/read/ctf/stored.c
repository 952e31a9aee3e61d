/* SPDX-License-Identifier: MIT */
/* Copies batches out of stream files. A mapping would crash the command if one were cut short. */
#include "cli/read/ctf/stored.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Few, as the user's limit may be low. To open a file again costs a tenth of decoding a batch. */
#define OPEN_FILES 4

struct store {
	struct open_file {
		uint64_t device, inode;
		int fd;
	} files[OPEN_FILES];
	unsigned int oldest;
	GArray *words;
};

struct store *store_create(void)
{
	struct store *store = g_new0(struct store, 1);

	for (int i = 0; i < OPEN_FILES; i++)
		store->files[i].fd = -1;
	store->words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	return store;
}

static void close_file(struct open_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

void store_destroy(struct store *store)
{
	for (int i = 0; i < OPEN_FILES; i++)
		close_file(&store->files[i]);
	g_array_unref(store->words);
	g_free(store);
}

static int descriptor_of(struct store *store, const struct stored_batch *batch)
{
	struct open_file *file;
	struct stat status;

	for (file = store->files; file < store->files + OPEN_FILES; file++)
		if (file->fd >= 0 && file->inode == batch->inode && file->device == batch->device)
			return file->fd;
	file = &store->files[store->oldest++ % OPEN_FILES];
	close_file(file);
	*file = (struct open_file){ batch->device, batch->inode,
				    open(batch->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	if (file->fd >= 0 && (fstat(file->fd, &status) != 0 || status.st_ino != batch->inode ||
			      status.st_dev != batch->device))
		close_file(file);
	return file->fd;
}

bool store_fetch_into(struct store *store, const struct stored_batch *batch, GArray *words)
{
	int fd = descriptor_of(store, batch);
	ssize_t size = (ssize_t) (batch->words * sizeof(uint64_t));

	g_array_set_size(words, batch->words);
	return fd >= 0 &&
	       TEMP_FAILURE_RETRY(pread(fd, words->data, size, (off_t) batch->offset)) == size;
}

const uint64_t *store_fetch(struct store *store, const struct stored_batch *batch)
{
	return store_fetch_into(store, batch, store->words) ? (const uint64_t *) store->words->data
							    : NULL;
}
