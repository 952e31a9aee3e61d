/* SPDX-License-Identifier: MIT */
/* Cuts a recording's files back to their last whole packet, after LTTng was cut off mid-write. */
#include "cli/session/lttng/repair.h"

#include "cli/ctf/files.h"
#include "cli/ctf/packet.h"
#include "cli/os/files.h"
#include "cli/util/output.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

union any_packet_start {
	uint32_t magic;
	struct packet_start stream;
	struct metadata_packet_start metadata;
};

/* Returns the size of the packet at OFFSET, or 0 if none starts there. */
static uint64_t packet_size(int fd, off_t offset)
{
	union any_packet_start start = { 0 };

	if (pread(fd, &start, sizeof(start), offset) != sizeof(start))
		return 0;
	if (start.magic == METADATA_PACKET_MAGIC)
		return start.metadata.packet_bits / 8;
	return start.magic == PACKET_MAGIC ? start.stream.packet_size / 8 : 0;
}

/*
 * A packet is whole if the file ends with it or another packet follows it. Its size is no proof:
 * after a write that was cut short, LTTng may have appended later packets to the same file.
 */
static off_t whole_length(int fd, off_t length)
{
	off_t end = 0;

	for (uint64_t size = packet_size(fd, 0); size && size <= (uint64_t) (length - end);) {
		uint64_t next = packet_size(fd, end + size);

		if (!next && length - (end + size) >= (off_t) sizeof(struct packet_start))
			break;
		end += size;
		size = next;
	}
	return end;
}

/* LTTng 2.16 does not cut its metadata into packets. It indents all inside a declaration. */
static bool is_whole_text(const char *path)
{
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) && g_str_has_prefix(text, "/* CTF") &&
	       g_str_has_suffix(g_strchomp(text), "\n};");
}

static void repair_file(const char *path, void *unreadable)
{
	/* An index may list the packet that is cut away, and readers do without. */
	if (g_str_has_suffix(path, ".idx")) {
		unlink(path);
		return;
	}
	if (is_metadata_path(path) && is_whole_text(path))
		return;

	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0) {
		off_t whole = whole_length(fd, status.st_size);
		bool is_metadata = is_metadata_path(path);

		if ((is_metadata && (whole == 0 || whole < status.st_size)) ||
		    ftruncate(fd, whole) != 0)
			g_hash_table_add(unreadable, g_path_get_dirname(path));
	}
	close_descriptor(&fd);
}

unsigned int repair_recording(const char *directory)
{
	g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
	g_autoptr(GHashTable) unreadable =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GHashTableIter traces;
	void *trace;

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(directory, name, NULL);

		/* Only what LTTng wrote. */
		if (!strcmp(name, "ust") || !strcmp(name, "kernel") ||
		    g_str_has_prefix(name, "snapshot-"))
			walk_files(path, repair_file, unreadable);
	}
	g_hash_table_iter_init(&traces, unreadable);
	while (g_hash_table_iter_next(&traces, &trace, NULL))
		remove_tree(trace, NULL);
	return g_hash_table_size(unreadable);
}
