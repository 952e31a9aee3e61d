/* SPDX-License-Identifier: MIT */
/* One locked file holds the filters, and has a hard link for each process. */
#include "cli/session/lttng/late-filters.h"

#include "cli/os/files.h"
#include "lib/format/late-filters.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process reads them while the session starts, and its daemon gives it this long to answer. */
#define TAKING_LIMIT_MS 5000

static void remove_link(void *path)
{
	unlink(path);
	g_free(path);
}

/* Those of recorders that were killed. */
static void clear_stale_links(void)
{
	g_autoptr(GDir) entries = g_dir_open(LATE_FILTERS_DIRECTORY, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(LATE_FILTERS_DIRECTORY, name, NULL);
		int fd = g_str_has_prefix(name, LATE_FILTERS_PREFIX)
				 ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
				 : -1;

		if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0)
			unlink(path);
		close_descriptor(&fd);
	}
}

bool late_filters_open(struct late_filters *filters, const struct workspace *workspace,
		       char *const *items, GError **error)
{
	if (!items)
		return true;

	g_autoptr(GString) text = g_string_new(NULL);

	*filters = (struct late_filters){
		.path = workspace_file(workspace, "filters"),
		.lock = -1,
		.watch = -1,
		.links = g_hash_table_new_full(NULL, NULL, NULL, remove_link),
	};
	for (; *items; items++)
		g_string_append_len(text, *items, strlen(*items) + 1);
	if (text->len > LATE_FILTERS_SIZE_MAX)
		return fail(error, "the filters take more than %d bytes; give fewer patterns",
			    LATE_FILTERS_SIZE_MAX);
	clear_stale_links();
	if (!g_file_set_contents(filters->path, text->str, text->len, error))
		return false;
	/* Root may record the processes of any user. */
	return (chmod(filters->path, 0644) == 0 &&
		(filters->lock = open(filters->path, O_RDONLY | O_CLOEXEC)) >= 0 &&
		flock(filters->lock, LOCK_EX) == 0 &&
		(filters->watch = inotify_init1(IN_CLOEXEC)) >= 0 &&
		inotify_add_watch(filters->watch, filters->path, IN_ACCESS | IN_ONESHOT) >= 0) ||
	       fail_errno(error, "cannot lock %s and watch it with inotify", filters->path);
}

bool late_filters_offer(struct late_filters *filters, pid_t pid, GError **error)
{
	if (!filters->path)
		return true;

	g_autofree char *path =
		g_strdup_printf(LATE_FILTERS_DIRECTORY "/" LATE_FILTERS_PREFIX "%d", pid);

	if (link(filters->path, path) == 0) {
		g_hash_table_insert(filters->links, GINT_TO_POINTER(pid), g_steal_pointer(&path));
		return true;
	}
	return errno == EEXIST ? fail(error,
				      "another recorder has given filters to process %d, in %s; "
				      "end that recording first",
				      pid, path)
			       : fail_errno(error, "cannot create %s", path);
}

void late_filters_withdraw(struct late_filters *filters, pid_t pid)
{
	if (filters->path)
		g_hash_table_remove(filters->links, GINT_TO_POINTER(pid));
}

bool late_filters_await(const struct late_filters *filters)
{
	return !filters->path ||
	       poll(&(struct pollfd){ filters->watch, POLLIN, 0 }, 1, TAKING_LIMIT_MS) > 0;
}

void late_filters_close(struct late_filters *filters)
{
	if (!filters->path)
		return;
	g_hash_table_unref(filters->links);
	close_descriptor(&filters->lock);
	close_descriptor(&filters->watch);
	g_clear_pointer(&filters->path, g_free);
}
