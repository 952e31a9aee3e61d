/* SPDX-License-Identifier: MIT */
/* Ends a recording before its disk is full. */
#include "cli/session/disk.h"

#include "cli/ctf/files.h"
#include "cli/os/files.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)
/* For what the buffers still hold when the session stops. On a small disk, a quarter of it. */
#define MARGIN (64 * MIB)
/* For the symbols and the last of the scheduler's records. On a small disk, an eighth. */
#define RESERVE (4 * MIB)
/* More than any recording writes. */
#define BYTES_PER_MS (4 * MIB)
#define SHORTEST_WAIT_MS 2
/* Below this much, the disk can fill between two checks. */
#define TIGHT (256 * MIB)
#define METADATA_ROOM (32 << 10)
/* Less than this is no room: file systems keep their last blocks. */
#define EXHAUSTED (64 << 10)

void disk_guard_init(struct disk_guard *guard, const char *directory)
{
	uint64_t available = free_space(directory);

	guard->directory = directory;
	guard->margin = CLAMP(available / 4, EXHAUSTED, MARGIN);
	guard->reserve = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (guard->reserve >= 0)
		fallocate(guard->reserve, 0, 0, MIN(available / 8, RESERVE));
}

/* LTTng writes the metadata last, and without it nothing can be read. */
static void make_room_for_metadata(const char *path, G_GNUC_UNUSED void *data)
{
	int fd = is_metadata_path(path) ? open(path, O_WRONLY | O_CLOEXEC) : -1;

	if (fd >= 0)
		fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, METADATA_ROOM);
	close_descriptor(&fd);
}

bool disk_guard_check(struct disk_guard *guard, int *wait_ms)
{
	uint64_t available = free_space(guard->directory);

	if (available < TIGHT)
		walk_files(guard->directory, make_room_for_metadata, NULL);
	*wait_ms = MIN((uint64_t) *wait_ms, MAX(available / BYTES_PER_MS, SHORTEST_WAIT_MS));
	return available >= guard->margin;
}

bool disk_guard_overrun(const struct disk_guard *guard)
{
	return free_space(guard->directory) < EXHAUSTED;
}

void disk_guard_deinit(struct disk_guard *guard)
{
	if (guard->directory)
		close_descriptor(&guard->reserve);
	guard->directory = NULL;
}
