/* SPDX-License-Identifier: MIT */
/*
 * Knows a recording's files by their folder, name and first bytes. A failure may leave any of them
 * empty, cut short or filled with zeros, and may leave streams without their metadata.
 */
#include "cli/util/output-looks.h"

#include "cli/ctf/files.h"
#include "cli/ctf/packet.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where LTTng and cli/session write. A trace in any other folder is the user's.
 * `recovered` and `rescued` are of format version 1. */
static const char *const places[] = {
	"ust/*",       "kernel/*", "snapshot-[0-9]*/*", "facts/*",
	"recovered/*", "sched/*",  "samples/*",         NULL,
};

/* The second is the draft of cli/write/ctf-writer.c. */
static const char *const descriptions[] = {
	"*/" METADATA_FILE,
	"*/." METADATA_FILE,
	"*/index/*_+([0-9]).idx",
	NULL,
};

/* The last is the draft that GLib makes of a rescued stream. */
static const char *const streams[] = {
	"*_+([0-9])",
	"sched/initial",
	"*/rescued+([0-9])_+([0-9]).??????",
	NULL,
};

static bool matches_any(const char *const *patterns, const char *file)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, file, FNM_EXTMATCH) == 0)
			return true;
	return false;
}

/* With as much of the magic number as was written: bytes that were not are absent or zero. */
static bool begins_like_a_stream(const char *path)
{
	const uint32_t magic = PACKET_MAGIC;
	uint8_t start[sizeof(magic)] = { 0 };
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return false;

	bool alike = read(fd, start, sizeof(start)) >= 0;

	close(fd);
	for (size_t i = 0; i < sizeof(start); i++)
		alike &= start[i] == 0 || start[i] == ((const uint8_t *) &magic)[i];
	return alike;
}

bool looks_recorded(const char *directory, const char *file)
{
	g_autofree char *path = g_build_filename(directory, file, NULL);
	struct stat status;

	if (!matches_any(places, file) || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	return matches_any(descriptions, file) ||
	       (matches_any(streams, file) && begins_like_a_stream(path));
}
