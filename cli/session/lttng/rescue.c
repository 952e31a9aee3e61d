/* SPDX-License-Identifier: MIT */
/*
 * lib/consumerd/rescue.c saves the packets. Each ring's become one more file of their stream, so
 * what LTTng wrote stays as it is.
 */
#include "cli/session/lttng/rescue.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "lib/format/packet.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* It takes a few milliseconds. */
#define RELEASE_LIMIT_MS 5000
#define RING_NAME "/shm-ust-consumer-"

struct rescuer {
	const char *trace_directory;
	GHashTable *traces; /* UUID to directory; filled when first needed */
	unsigned int losses;
};

/* The packets of one stream that LTTng wrote itself. */
struct survey {
	const struct packet_header *like;
	GArray *headers;
};

static char *directory_in(const char *daemon_home)
{
	return g_build_filename(daemon_home, "rescue", NULL);
}

char *rescue_prepare(const char *daemon_home)
{
	char *directory = directory_in(daemon_home);

	mkdir(directory, 0700);
	return directory;
}

static bool may_have_rings(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *maps = NULL;

	return !g_file_get_contents(path, &maps, NULL, NULL) || strstr(maps, RING_NAME);
}

bool rescue_await(const struct daemon *daemon)
{
	if (!daemon->pid)
		return false;

	g_autofree char *directory = directory_in(daemon->home);
	g_autofree char *witness = g_build_filename(directory, RESCUE_WITNESS, NULL);
	g_autoptr(GArray) children = process_children(daemon->pid);
	int64_t deadline = deadline_in(RELEASE_LIMIT_MS);

	for (guint i = 0; i < children->len; i++) {
		const struct process_status *child =
			&g_array_index(children, struct process_status, i);

		while (!strcmp(child->name, "lttng-consumerd") && may_have_rings(child->pid))
			if (!pause_before(deadline))
				return false;
	}
	return access(witness, F_OK) == 0;
}

static void note_trace(const char *path, void *traces)
{
	struct metadata_packet_header header;
	int fd = g_str_has_suffix(path, "/metadata") ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd >= 0 && read(fd, &header, sizeof(header)) == sizeof(header) &&
	    header.magic == METADATA_PACKET_MAGIC)
		g_hash_table_insert(traces, g_bytes_new(header.uuid, sizeof(header.uuid)),
				    g_path_get_dirname(path));
	close_descriptor(&fd);
}

static const char *find_trace(struct rescuer *rescuer, const struct packet_header *header)
{
	g_autoptr(GBytes) uuid = g_bytes_new(header->uuid, sizeof(header->uuid));

	if (g_hash_table_size(rescuer->traces) == 0)
		walk_files(rescuer->trace_directory, note_trace, rescuer->traces);
	return g_hash_table_lookup(rescuer->traces, uuid);
}

static void survey_file(const char *path, void *data)
{
	const struct survey *survey = data;
	struct packet_header header;
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	for (off_t at = 0;
	     pread(fd, &header, PACKET_HEADER_SIZE, at) == PACKET_HEADER_SIZE &&
	     header.magic == PACKET_MAGIC && header.stream_class == survey->like->stream_class &&
	     header.stream == survey->like->stream && header.packet_bits / 8 >= PACKET_HEADER_SIZE;
	     at += (off_t) (header.packet_bits / 8))
		g_array_append_val(survey->headers, header);
	close_descriptor(&fd);
}

/* Returns the size of the packet at the start of DATA, or 0 if there is no whole one. */
static size_t read_header(const char *data, size_t size, struct packet_header *header)
{
	if (size < PACKET_HEADER_SIZE)
		return 0;
	memcpy(header, data, PACKET_HEADER_SIZE);

	uint64_t length = header->packet_bits / 8;

	return length >= PACKET_HEADER_SIZE && length <= size ? length : 0;
}

/* Takes from its neighbours what an unfinished packet lacks. False if the stream has it already. */
static bool fit_in(struct packet_header *header, const GArray *others)
{
	uint64_t end = (uint64_t) monotonic_ns();

	for (guint i = 0; i < others->len; i++) {
		const struct packet_header *other = &g_array_index(others, struct packet_header, i);

		if (other->sequence == header->sequence)
			return false;
		if (other->sequence < header->sequence)
			header->discarded = MAX(header->discarded, other->discarded);
		else
			end = MIN(end, other->begin);
	}
	if (header->end == 0)
		header->end = end;
	return true;
}

/* Returns the packets of DATA that are not among OTHERS, to which it adds their headers. */
static GString *new_packets(const char *data, size_t size, GArray *others)
{
	GString *packets = g_string_sized_new(size);
	struct packet_header header, next;

	for (size_t at = 0, length; (length = read_header(data + at, size - at, &header));
	     at += length) {
		if (header.end == 0 && read_header(data + at + length, size - at - length, &next) &&
		    next.sequence == header.sequence + 1)
			header.end = next.begin;
		if (!fit_in(&header, others))
			continue;
		g_array_append_val(others, header);
		g_string_append_len(packets, (const char *) &header, PACKET_HEADER_SIZE);
		g_string_append_len(packets, data + at + PACKET_HEADER_SIZE,
				    (gssize) (length - PACKET_HEADER_SIZE));
	}
	return packets;
}

static bool add_to_trace(struct rescuer *rescuer, const char *data, size_t size)
{
	g_autoptr(GArray) written = g_array_new(false, false, sizeof(struct packet_header));
	struct packet_header first;
	const char *trace = read_header(data, size, &first) ? find_trace(rescuer, &first) : NULL;

	if (!trace)
		return false;
	walk_files(trace, survey_file, &(struct survey){ &first, written });

	g_autoptr(GString) packets = new_packets(data, size, written);
	g_autofree char *path = g_strdup_printf("%s/rescued%" PRIu32 "_%" PRIu64, trace,
						first.stream_class, first.stream);

	return packets->len == 0 ||
	       g_file_set_contents_full(path, packets->str, (gssize) packets->len,
					G_FILE_SET_CONTENTS_CONSISTENT, 0660, NULL);
}

static void rescue_file(const char *path, void *data)
{
	struct rescuer *rescuer = data;
	g_autofree char *contents = NULL;
	size_t size;

	if (g_str_has_suffix(path, "/" RESCUE_WITNESS))
		return;
	if (!g_file_get_contents(path, &contents, &size, NULL) ||
	    !add_to_trace(rescuer, contents, size) || g_str_has_suffix(path, RESCUE_PARTIAL_SUFFIX))
		rescuer->losses++;
}

unsigned int rescue_packets(const char *daemon_home, const char *trace_directory)
{
	g_autofree char *directory = directory_in(daemon_home);
	g_autoptr(GHashTable) traces = g_hash_table_new_full(
		g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, g_free);
	struct rescuer rescuer = { trace_directory, traces, 0 };

	walk_files(directory, rescue_file, &rescuer);
	return rescuer.losses;
}
