/* SPDX-License-Identifier: MIT */
/* Many growing sequences of bytes in one temporary file, each with a small buffer in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros is an empty track. What one spill_reserve() gave is read back in one piece. */
struct track {
	uint8_t *data;
	size_t used, capacity;
	GArray *chunks; /* where its bytes are in the file */
};

struct spill {
	int fd;
	uint64_t size; /* with `pending` */
	GByteArray *pending;
	GError *failure;
};

/* The file has no name. DIRECTORY may be NULL for $TMPDIR. */
bool spill_open(struct spill *spill, const char *directory, GError **error);
void spill_close(struct spill *spill);
void track_clear(struct track *track);

void spill_make_room(struct spill *spill, struct track *track, size_t size);
/* Room for up to SIZE bytes; add to track->used what you write there. */
static inline uint8_t *spill_reserve(struct spill *spill, struct track *track, size_t size)
{
	if (G_UNLIKELY(track->used + size > track->capacity))
		spill_make_room(spill, track, size);
	return track->data + track->used;
}
/* Moves the track's buffer to the file, and frees it. */
void spill_release(struct spill *spill, struct track *track);

/*
 * Loads a released track's chunk into track->data, with its length in track->used. False if there
 * is no such chunk, or after a failure.
 */
bool spill_load(struct spill *spill, struct track *track, guint chunk);
/* Frees what spill_load() allocated. */
void track_unload(struct track *track);
