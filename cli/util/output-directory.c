/* SPDX-License-Identifier: MIT */
/* Output directories, and the rule that only files which Threadline wrote are ever deleted. */
#include "cli/util/error.h"
#include "cli/util/output-looks.h"
#include "cli/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER_TITLE "# Threadline wrote this directory, and may replace the files listed here:\n"
#define MARKER_END "# End of the list.\n"
/* The first release began its lists so, and gave them no last line. */
#define ENDLESS_TITLE "# Threadline wrote this directory, and may replace these files in it:\n"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

static FTS *walk(const char *path)
{
	return fts_open((char *[]){ (char *) path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV,
			NULL);
}

/* A marker goes last: if we are killed halfway, what remains must still be known as ours. */
bool remove_contents(const char *path, GError **error)
{
	g_autofree char *marker = g_build_filename(path, OUTPUT_MARKER, NULL);
	g_autoptr(FTS) tree = walk(path);
	bool marked = false;

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_level == 0 || entry->fts_info == FTS_D)
			continue;
		if (entry->fts_level == 1 && strcmp(entry->fts_name, OUTPUT_MARKER) == 0)
			marked = true;
		else if (remove(entry->fts_path) != 0)
			return fail_errno(error, "cannot remove %s", entry->fts_path);
	}
	return !marked || remove(marker) == 0 || fail_errno(error, "cannot remove %s", marker);
}

bool remove_tree(const char *path, GError **error)
{
	return remove_contents(path, error) &&
	       (rmdir(path) == 0 || errno == ENOENT || fail_errno(error, "cannot remove %s", path));
}

/* The files below PATH, relative to it. */
static GPtrArray *list_files(const char *path)
{
	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(FTS) tree = walk(path);

	for (FTSENT *entry; tree && (entry = fts_read(tree));)
		if (entry->fts_level > 0 && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
			g_ptr_array_add(files, g_strdup(entry->fts_path + strlen(path) + 1));
	return files;
}

static bool has_our_name(const char *file)
{
	return g_str_has_prefix(file, OUTPUT_MARKER) || strstr(file, "/" OUTPUT_MARKER);
}

static bool is_whole_list(const char *text)
{
	return g_str_has_suffix(text, g_str_has_prefix(text, ENDLESS_TITLE) ? "\n" : MARKER_END);
}

static bool check_nothing_added(const char *path, GError **error)
{
	g_autofree char *marker = g_build_filename(path, OUTPUT_MARKER, NULL);
	g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) files = list_files(path);
	g_autofree char *text = NULL;

	g_file_get_contents(marker, &text, NULL, NULL);

	/* After a kill or on a full disk, the files that are not listed are known by their looks.
	 */
	bool all_listed = text && is_whole_list(text);

	for (char *rest = text; rest && strchr(rest, '\n');)
		g_hash_table_add(written, strsep(&rest, "\n"));
	for (guint i = 0; i < files->len; i++) {
		const char *file = files->pdata[i];
		bool ours = has_our_name(file) || g_hash_table_contains(written, file) ||
			    (!all_listed && looks_recorded(path, file));

		if (!ours)
			return fail(error,
				    "cannot replace %s: Threadline did not write its file '%s'; "
				    "move that away, or choose another directory with -o",
				    path, file);
	}
	return true;
}

enum occupant {
	OCCUPANT_NONE,
	OCCUPANT_EMPTY,
	OCCUPANT_OURS,
};

/* Fails for whatever else may be at PATH. */
static bool find_occupant(const char *path, enum occupant *occupant, GError **error)
{
	g_autofree char *marker = g_build_filename(path, OUTPUT_MARKER, NULL);
	struct stat status;

	*occupant = OCCUPANT_NONE;
	if (lstat(path, &status) != 0)
		return errno == ENOENT || fail_errno(error, "cannot use %s", path);
	if (!S_ISDIR(status.st_mode))
		return fail(error, "%s exists and is not a directory; choose another name with -o",
			    path);

	g_autoptr(GDir) listing = g_dir_open(path, 0, error);

	if (!listing)
		return false;
	*occupant = g_dir_read_name(listing) ? OCCUPANT_OURS : OCCUPANT_EMPTY;
	if (*occupant == OCCUPANT_EMPTY)
		return true;
	if (!g_file_test(marker, G_FILE_TEST_IS_REGULAR))
		return fail(error,
			    "%s is not empty, and Threadline did not write it; "
			    "move it away, or choose another directory with -o",
			    path);
	return !has_writer(path) ||
	       fail(error, "another threadline is writing %s; choose another directory with -o",
		    path);
}

/* Checks that an earlier output at PATH, if there is one, can make way; with MOVE, it does. */
static bool make_way(const char *path, bool move, enum occupant *occupant, GError **error)
{
	g_autofree char *old = g_strconcat(path, ".old", NULL);
	enum occupant older;

	if (!find_occupant(path, occupant, error))
		return false;
	if (*occupant != OCCUPANT_OURS)
		return true;
	if (!find_occupant(old, &older, error) || !check_nothing_added(old, error))
		return false;
	return !move ||
	       (remove_tree(old, error) &&
		(rename(path, old) == 0 || fail_errno(error, "cannot move %s to %s", path, old)));
}

static bool create_marked(struct output_directory *directory, GError **error)
{
	g_autofree char *marker = g_build_filename(directory->path, OUTPUT_MARKER, NULL);

	if (g_mkdir_with_parents(directory->path, 0777) != 0)
		return fail_errno(error, "cannot create %s", directory->target);
	directory->marker = open(marker, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
	if (directory->marker < 0)
		return fail_errno(error, "cannot write in %s", directory->target);
	flock(directory->marker, LOCK_EX);
	return completeness_begin(directory->path) ||
	       fail_errno(error, "cannot write in %s", directory->target);
}

/* The name is fixed, so that what an interrupted run left is cleared by the next. */
static bool choose_stage(struct output_directory *directory, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(directory->target);
	g_autofree char *name = g_path_get_basename(directory->target);
	enum occupant occupant;

	directory->path = g_strdup_printf("%s/.%s.partial", parent, name);
	return find_occupant(directory->path, &occupant, error) &&
	       remove_tree(directory->path, error);
}

static struct output_directory *open_directory(const char *path, bool stage, GError **error)
{
	g_autoptr(OutputDirectory) directory = g_new0(struct output_directory, 1);
	enum occupant occupant;

	directory->marker = -1;
	if (!*path) {
		g_set_error(error, THREADLINE_ERROR, STATUS_USAGE, "-o needs a directory's name");
		return NULL;
	}
	directory->target = realpath(path, NULL);
	if (!directory->target)
		directory->target = g_canonicalize_filename(path, NULL);
	if (!make_way(directory->target, !stage, &occupant, error))
		return NULL;

	/* An empty directory may be a mount point, or someone's current one: it stays in place. */
	directory->claimed = !stage;
	directory->existed = occupant == OCCUPANT_EMPTY;
	if (!stage || directory->existed)
		directory->path = g_strdup(directory->target);
	else if (!choose_stage(directory, error))
		return NULL;
	return create_marked(directory, error) ? g_steal_pointer(&directory) : NULL;
}

struct output_directory *output_directory_stage(const char *path, GError **error)
{
	return open_directory(path, true, error);
}

struct output_directory *output_directory_claim(const char *path, GError **error)
{
	return open_directory(path, false, error);
}

/* Stops at the first failure, so that only a list with no line missing has MARKER_END. */
static void write_list(const struct output_directory *directory)
{
	g_autoptr(GPtrArray) files = list_files(directory->path);

	if (dprintf(directory->marker, MARKER_TITLE) < 0)
		return;
	for (guint i = 0; i < files->len; i++) {
		const char *file = files->pdata[i];

		/* Others may have added files to a recording while it grew. */
		if (has_our_name(file) ||
		    (directory->claimed && !looks_recorded(directory->path, file)))
			continue;
		if (dprintf(directory->marker, "%s\n", file) < 0)
			return;
	}
	dprintf(directory->marker, MARKER_END);
}

bool output_directory_commit(struct output_directory *directory, GError **error)
{
	return output_directory_commit_as(directory, COMPLETENESS_UNKNOWN, error);
}

bool output_directory_commit_as(struct output_directory *directory, enum completeness completeness,
				GError **error)
{
	bool staged = strcmp(directory->path, directory->target) != 0;
	enum occupant occupant;

	write_list(directory);
	if (!completeness_end(directory->path, completeness))
		warning("cannot mark %s as finished, so it will read as cut short: %s",
			directory->target, g_strerror(errno));
	if (staged && !make_way(directory->target, true, &occupant, error))
		return false;
	if (staged && rename(directory->path, directory->target) != 0)
		return fail_errno(error, "cannot create %s", directory->target);
	directory->committed = true;
	return true;
}

void output_directory_destroy(struct output_directory *directory)
{
	if (!directory)
		return;
	if (directory->marker >= 0) {
		if (!directory->committed && remove_contents(directory->path, NULL) &&
		    !directory->existed)
			rmdir(directory->path);
		close(directory->marker);
	}
	g_free(directory->path);
	g_free(directory->target);
	g_free(directory);
}
