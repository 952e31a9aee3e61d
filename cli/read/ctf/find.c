/* SPDX-License-Identifier: MIT */
/* Walks a directory for CTF traces, and notes the files that their indexes say are missing. */
#include "cli/read/ctf/find.h"

#include "cli/ctf/files.h"
#include "cli/read/ctf/layout.h"
#include "cli/util/error.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#define EXPECTED "expected a recording, or a directory with LTTng traces (CTF) below it"
#define NEEDS_NEWER_READER                                                                        \
	"is a CTF 2 trace, which this libbabeltrace2 cannot read; install libbabeltrace2 2.1 or " \
	"later and build Threadline again, or record with 'lttng create --trace-format=ctf-1.8'"

struct search {
	struct found *found;
	GHashTable *visited; /* device and inode of each directory, as links may form a loop */
	GHashTable *by_uuid;
	bool any_file;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *) a, *(char *const *) b);
}

/* Without dotfiles, and sorted. NULL, with errno set, if it cannot be read. */
static GPtrArray *list_directory(const char *directory)
{
	DIR *stream = opendir(directory);

	if (!stream)
		return NULL;

	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (struct dirent *entry; (entry = readdir(stream));)
		if (entry->d_name[0] != '.')
			g_ptr_array_add(paths, g_build_filename(directory, entry->d_name, NULL));
	closedir(stream);
	g_ptr_array_sort(paths, compare_paths);
	return paths;
}

GPtrArray *find_stream_files(const char *directory)
{
	g_autoptr(GPtrArray) paths = list_directory(directory);
	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
	struct stat status;

	for (guint i = 0; paths && i < paths->len; i++)
		if (!is_metadata_path(paths->pdata[i]) && stat(paths->pdata[i], &status) == 0 &&
		    S_ISREG(status.st_mode) && status.st_size > 0)
			g_ptr_array_add(files, g_strdup(paths->pdata[i]));
	return files;
}

static void check_indexes(struct search *search, const char *directory)
{
	g_autofree char *index_directory = g_build_filename(directory, "index", NULL);
	g_autoptr(GPtrArray) indexes = list_directory(index_directory);

	for (guint i = 0; indexes && i < indexes->len; i++) {
		g_autofree char *name = g_path_get_basename(indexes->pdata[i]);
		uint64_t expected = layout_indexed_size(indexes->pdata[i]);
		struct stat status;

		if (!g_str_has_suffix(name, ".idx") || expected == 0)
			continue;
		*strrchr(name, '.') = '\0';

		g_autofree char *path = g_build_filename(directory, name, NULL);

		if (stat(path, &status) != 0)
			g_ptr_array_add(
				search->found->warnings,
				g_strdup_printf("%s is missing, and its events with it", path));
		else if ((uint64_t) status.st_size < expected)
			g_ptr_array_add(
				search->found->warnings,
				g_strdup_printf(
					"%s is cut short at byte %jd, to judge by its index", path,
					(intmax_t) status.st_size));
	}
}

static void add_trace(struct search *search, const char *directory, const char *metadata)
{
	if (!READS_CTF2 && layout_is_ctf2(metadata)) {
		g_ptr_array_add(search->found->warnings,
				g_strdup_printf("%s " NEEDS_NEWER_READER, directory));
		return;
	}

	char *uuid = layout_metadata_uuid(metadata);
	GPtrArray *trace = uuid ? g_hash_table_lookup(search->by_uuid, uuid) : NULL;

	if (!trace) {
		trace = g_ptr_array_new_with_free_func(g_free);
		g_ptr_array_add(trace, NULL);
		g_ptr_array_add(search->found->traces, trace);
	}
	if (uuid)
		g_hash_table_insert(search->by_uuid, uuid, trace);
	g_ptr_array_insert(trace, (int) trace->len - 1, g_strdup(directory));
	check_indexes(search, directory);
}

static bool first_visit(struct search *search, const struct stat *status)
{
	return g_hash_table_add(
		search->visited,
		g_strdup_printf("%ju:%ju", (uintmax_t) status->st_dev, (uintmax_t) status->st_ino));
}

/* INHERITED is that of the directory in which PATH was found. */
static enum completeness completeness_of(const char *path, enum completeness inherited)
{
	if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		return completeness_around(path);
	completeness_at(path, &inherited);
	return inherited;
}

static void walk(struct search *search, const char *directory, enum completeness completeness)
{
	g_autoptr(GPtrArray) paths = list_directory(directory);
	bool has_streams = false;

	if (!paths) {
		g_ptr_array_add(
			search->found->warnings,
			g_strdup_printf("cannot read %s: %s", directory, g_strerror(errno)));
		return;
	}

	g_autofree char *metadata = metadata_path(directory);
	bool is_trace = has_metadata(directory);

	/* A recording that was cut short before its first trace is missing from the whole, too. */
	if (is_trace || is_incomplete(completeness))
		search->found->completeness = MAX(search->found->completeness, completeness);
	if (is_trace)
		add_trace(search, directory, metadata);
	for (guint i = 0; i < paths->len; i++) {
		struct stat status;

		if (stat(paths->pdata[i], &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode) && first_visit(search, &status))
			walk(search, paths->pdata[i],
			     completeness_of(paths->pdata[i], completeness));
		if (S_ISREG(status.st_mode)) {
			search->any_file = true;
			has_streams |=
				!is_trace && !has_streams && layout_is_stream(paths->pdata[i]);
		}
	}
	if (has_streams)
		g_ptr_array_add(
			search->found->warnings,
			g_strdup_printf("%s is missing, so the streams beside it cannot be read",
					metadata));
}

bool find_traces(const char *directory, struct found *found, GError **error)
{
	g_autoptr(GHashTable) visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_uuid =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search search = { found, visited, by_uuid, false };
	struct stat status;

	found->traces = g_ptr_array_new_with_free_func((GDestroyNotify) g_ptr_array_unref);
	found->warnings = g_ptr_array_new_with_free_func(g_free);
	found->completeness = COMPLETENESS_WHOLE;
	if (stat(directory, &status) != 0)
		return fail(error,
			    "cannot read %s: %s; " EXPECTED "; 'threadline record' makes one",
			    directory, g_strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return fail(error,
			    "%s is not a directory; " EXPECTED
			    "; 'threadline import' converts a log file",
			    directory);
	first_visit(&search, &status);
	walk(&search, directory, completeness_around(directory));
	if (found->traces->len > 0)
		return true;
	if (found->warnings->len > 0)
		return fail(error, "%s", (char *) found->warnings->pdata[0]);
	if (!search.any_file)
		return fail(error, "%s is empty; " EXPECTED, directory);
	return fail(error,
		    "%s holds no trace: there is no 'metadata' file in or below it; " EXPECTED,
		    directory);
}

void found_clear(struct found *found)
{
	g_clear_pointer(&found->traces, g_ptr_array_unref);
	g_clear_pointer(&found->warnings, g_ptr_array_unref);
}
