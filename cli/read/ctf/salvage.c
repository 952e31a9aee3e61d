/* SPDX-License-Identifier: MIT */
/* Cuts damaged streams into runs of packets, and says where the damage is. */
#include "cli/read/ctf/salvage.h"

#include "cli/ctf/files.h"
#include "cli/read/ctf/find.h"
#include "cli/read/ctf/guard.h"
#include "cli/read/ctf/layout.h"
#include "cli/read/ctf/metadata-fault.h"
#include "cli/read/ctf/send.h"
#include "cli/util/error.h"
#include "cli/util/output.h"

#include <sys/stat.h>

/* Each run costs one parse of the metadata, and this much temporary space while it is read. */
#define RUN_SIZE (4u << 20)
#define MAX_WARNINGS_PER_FILE 3
/* Each costs a new run, so this bounds the time spent on one file. */
#define MAX_DAMAGED_PACKETS 256

struct salvage {
	GPtrArray *files; /* those still to come; the first is the one being read */
	GMappedFile *mapping;
	GArray *run; /* the offset of each packet of the latest run, and of its end */
	size_t next; /* where the search for the next run begins */
	unsigned int warnings;
};

static bool write_scratch(const char *name, const void *data, size_t size, GError **error)
{
	g_autofree char *path = g_build_filename(guard_scratch(), name, NULL);

	return g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* Files that are open stay readable, so one directory serves every run. */
static bool stage_metadata(const char *directory, GError **error)
{
	g_autofree char *path = metadata_path(directory);
	g_autofree char *text = metadata_usable_text(path);

	if (!text)
		return fail(error, "its metadata cannot be read");
	if (!guard_scratch())
		return fail_errno(error, "cannot create a temporary directory in %s",
				  g_get_tmp_dir());
	remove_contents(guard_scratch(), NULL);
	return write_scratch(METADATA_FILE, text, strlen(text), error);
}

static struct graph *open_scratch(void)
{
	return graph_open((const char *[]){ guard_scratch(), NULL }, NULL);
}

bool salvage_check_metadata(const char *directory, GError **error)
{
	g_autofree char *path = metadata_path(directory);
	g_autofree char *fault = metadata_fault(path);
	g_autoptr(GError) cause = NULL;
	struct graph *graph =
		stage_metadata(directory, &cause)
			? graph_open((const char *[]){ guard_scratch(), NULL }, &cause)
			: NULL;

	if (!graph)
		return fail(error, "%s", fault ? fault : cause->message);
	graph_unref(graph);
	if (fault)
		send_warning("%s is used only up to its last whole declaration: %s", path, fault);
	return true;
}

static const char *current_path(const struct salvage *salvage)
{
	return salvage->files->pdata[0];
}

static size_t find_packet(const struct salvage *salvage, size_t from)
{
	return layout_find_packet(g_mapped_file_get_contents(salvage->mapping),
				  g_mapped_file_get_length(salvage->mapping), from);
}

static void report_damage(struct salvage *salvage, size_t offset)
{
	if (salvage->warnings++ < MAX_WARNINGS_PER_FILE)
		send_damage(
			"%s: the packet at byte %zu is damaged or incomplete; some of its events are missing",
			current_path(salvage), offset);
}

static void close_file(struct salvage *salvage)
{
	if (salvage->warnings > MAX_WARNINGS_PER_FILE)
		send_damage("%s: %u more packets are damaged", current_path(salvage),
			    salvage->warnings - MAX_WARNINGS_PER_FILE);
	g_clear_pointer(&salvage->mapping, g_mapped_file_unref);
	g_ptr_array_remove_index(salvage->files, 0);
	salvage->next = salvage->warnings = 0;
}

static void open_file(struct salvage *salvage)
{
	g_autoptr(GError) error = NULL;

	salvage->mapping = g_mapped_file_new(current_path(salvage), FALSE, &error);
	if (!salvage->mapping) {
		send_damage("%s", error->message);
		close_file(salvage);
	} else if (find_packet(salvage, 0) == g_mapped_file_get_length(salvage->mapping)) {
		send_warning("%s is not a CTF stream, and is ignored", current_path(salvage));
		close_file(salvage);
	} else if (find_packet(salvage, 0) != 0) {
		report_damage(salvage, 0);
	}
}

/* Moves `next` to a packet, in this file or a later one. False if there is none. */
static bool seek_packet(struct salvage *salvage)
{
	while (salvage->files->len > 0) {
		if (!salvage->mapping) {
			open_file(salvage);
			continue;
		}
		salvage->next = find_packet(salvage, salvage->next);
		if (salvage->next < g_mapped_file_get_length(salvage->mapping))
			return true;
		close_file(salvage);
	}
	return false;
}

struct salvage *salvage_file(const char *path)
{
	struct salvage *salvage = g_new0(struct salvage, 1);

	salvage->files = g_ptr_array_new_with_free_func(g_free);
	salvage->run = g_array_new(FALSE, FALSE, sizeof(size_t));
	g_ptr_array_add(salvage->files, g_strdup(path));
	return salvage;
}

static int compare_begin_clocks(const void *left, const void *right)
{
	uint64_t a = layout_begin_clock(*(char *const *) left);
	uint64_t b = layout_begin_clock(*(char *const *) right);

	return (a > b) - (a < b);
}

struct salvage *salvage_stream(const char *const *directories, const char *path, uint64_t packet,
			       bool partly_read)
{
	struct salvage *salvage = salvage_file(path);

	for (; *directories; directories++) {
		g_autofree char *directory = g_canonicalize_filename(*directories, NULL);
		g_autoptr(GPtrArray) files = find_stream_files(directory);

		for (guint i = 0; i < files->len; i++)
			if (strcmp(files->pdata[i], path) != 0 &&
			    layout_same_stream(files->pdata[i], path))
				g_ptr_array_add(salvage->files, g_strdup(files->pdata[i]));
	}
	g_ptr_array_sort(salvage->files, compare_begin_clocks);
	for (uint64_t i = 0; i < packet + partly_read; i++, salvage->next++) {
		if (!seek_packet(salvage)) {
			send_damage("%s is damaged; its last events are missing", path);
			break;
		}
		if (i == packet)
			report_damage(salvage, salvage->next);
	}
	return salvage;
}

void salvage_destroy(struct salvage *salvage)
{
	g_clear_pointer(&salvage->mapping, g_mapped_file_unref);
	g_ptr_array_unref(salvage->files);
	g_array_unref(salvage->run);
	g_free(salvage);
}

static bool stage_run(const struct salvage *salvage, GError **error)
{
	const size_t *offsets = (size_t *) salvage->run->data;
	size_t count = salvage->run->len - 1;
	g_autofree char *directory = g_path_get_dirname(current_path(salvage));
	g_autoptr(GByteArray) index = layout_index(offsets, count);

	if (!stage_metadata(directory, error))
		return false;

	g_autofree char *index_directory = g_build_filename(guard_scratch(), "index", NULL);

	mkdir(index_directory, 0700);
	return write_scratch("run", g_mapped_file_get_contents(salvage->mapping) + offsets[0],
			     offsets[count] - offsets[0], error) &&
	       write_scratch("index/run.idx", index->data, index->len, error);
}

/* The run has one packet, and more while it is shorter than SIZE. */
static void choose_run(struct salvage *salvage, size_t size)
{
	size_t offset = salvage->next;

	g_array_set_size(salvage->run, 0);
	g_array_append_val(salvage->run, offset);
	do {
		offset = find_packet(salvage, offset + 1);
		g_array_append_val(salvage->run, offset);
	} while (offset < g_mapped_file_get_length(salvage->mapping) &&
		 offset - salvage->next < size);
}

static void give_up_file(struct salvage *salvage, const char *reason)
{
	send_damage("%s is not read beyond byte %zu: %s", current_path(salvage), salvage->next,
		    reason);
	close_file(salvage);
}

struct graph *salvage_next(struct salvage *salvage, bool *skipped)
{
	for (unsigned int failures = 0; seek_packet(salvage); failures++) {
		g_autoptr(GError) error = NULL;

		/* Opening may parse a run's last packet too, so after a failure try one alone. */
		choose_run(salvage, failures > 0 ? 0 : RUN_SIZE);
		if (salvage->warnings > MAX_DAMAGED_PACKETS || !stage_run(salvage, &error)) {
			give_up_file(salvage, error ? error->message : "too much of it is damaged");
			*skipped = true;
			continue;
		}

		struct graph *graph = open_scratch();
		guint packets = salvage->run->len - 1;

		if (graph) {
			salvage->next = g_array_index(salvage->run, size_t, packets);
			return graph;
		}
		if (packets == 1) {
			salvage_failed(salvage, 0);
			*skipped = true;
		}
	}
	return NULL;
}

void salvage_failed(struct salvage *salvage, uint64_t packet)
{
	size_t offset = g_array_index(salvage->run, size_t, MIN(packet, salvage->run->len - 2));

	report_damage(salvage, offset);
	salvage->next = offset + 1;
}
