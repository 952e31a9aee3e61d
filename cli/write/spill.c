/* SPDX-License-Identifier: MIT */
/* Tracks of bytes, kept as chunks of one temporary file. */
#include "cli/write/spill.h"

#include "cli/util/error.h"
#include "cli/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Ten thousand busy threads then hold 40 MB, and one read still brings a thousand events. */
#define CHUNK_SIZE 4096
#define WRITE_SIZE (256u << 10)

struct chunk {
	uint64_t offset;
	size_t size;
};

bool spill_open(struct spill *spill, const char *directory, GError **error)
{
	spill->pending = g_byte_array_new();
	/* Beside a large output there is more room than in /tmp, which may be memory. */
	spill->fd = directory ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
	if (spill->fd < 0)
		spill->fd = scratch_file_open(error);
	return spill->fd >= 0;
}

void spill_close(struct spill *spill)
{
	if (!spill->pending)
		return;
	if (spill->fd >= 0)
		close(spill->fd);
	g_clear_pointer(&spill->pending, g_byte_array_unref);
	g_clear_error(&spill->failure);
}

void track_unload(struct track *track)
{
	g_clear_pointer(&track->data, g_free);
	track->used = track->capacity = 0;
}

void track_clear(struct track *track)
{
	track_unload(track);
	g_clear_pointer(&track->chunks, g_array_unref);
}

static void write_pending(struct spill *spill)
{
	for (guint done = 0; done < spill->pending->len && !spill->failure;) {
		ssize_t count = TEMP_FAILURE_RETRY(
			write(spill->fd, spill->pending->data + done, spill->pending->len - done));

		if (count < 0)
			set_errno_error(&spill->failure, "cannot write a temporary file");
		done += count;
	}
	g_byte_array_set_size(spill->pending, 0);
}

static void add_chunk(struct spill *spill, struct track *track)
{
	struct chunk chunk = { spill->size, track->used };

	if (track->used == 0)
		return;
	if (!track->chunks)
		track->chunks = g_array_new(FALSE, FALSE, sizeof(chunk));
	g_array_append_val(track->chunks, chunk);
	g_byte_array_append(spill->pending, track->data, track->used);
	spill->size += track->used;
	track->used = 0;
	if (spill->pending->len >= WRITE_SIZE)
		write_pending(spill);
}

static void grow(struct track *track, size_t capacity)
{
	if (capacity <= track->capacity)
		return;
	track->capacity = capacity;
	track->data = g_realloc(track->data, capacity);
}

void spill_make_room(struct spill *spill, struct track *track, size_t size)
{
	if (track->used + size > CHUNK_SIZE)
		add_chunk(spill, track);
	grow(track, MAX(track->used + size, MIN(4 * track->capacity, CHUNK_SIZE)));
}

void spill_release(struct spill *spill, struct track *track)
{
	add_chunk(spill, track);
	track_unload(track);
}

bool spill_load(struct spill *spill, struct track *track, guint chunk)
{
	write_pending(spill);
	if (spill->failure || !track->chunks || chunk >= track->chunks->len)
		return false;

	struct chunk place = g_array_index(track->chunks, struct chunk, chunk);

	grow(track, place.size);
	track->used = place.size;
	errno = EIO;
	if (pread(spill->fd, track->data, place.size, place.offset) != (ssize_t) place.size)
		return fail_errno(&spill->failure, "cannot read a temporary file");
	return true;
}
