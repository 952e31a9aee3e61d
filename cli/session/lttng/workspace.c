/* SPDX-License-Identifier: MIT */
/* A recorder's private directory on tmpfs, and clearing those that killed recorders left. */
#include "cli/session/lttng/workspace.h"

#include "cli/os/files.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/isolation.h"
#include "cli/util/output.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "threadline-"
#define DAEMON_HOME "daemon"
#define SESSION_NOTE "session"
/* Made once the lock is held. Without it, a directory is not ours or is still being set up. */
#define MARKER ".threadline-workspace"

static const char *base_directory(void)
{
	return access("/dev/shm", W_OK) == 0 ? "/dev/shm" : g_get_tmp_dir();
}

/*
 * Root's programs may start others under another user, who cannot enter the workspace. So root has
 * an annex, which others can pass through but not list; see workspace_public_directory().
 */
static char *annex_of(const char *path)
{
	return geteuid() == 0 ? g_strconcat("/run", strrchr(path, '/'), NULL) : NULL;
}

static void remove_with_annex(const char *path)
{
	g_autofree char *annex = annex_of(path);

	if (annex)
		remove_tree(annex, NULL);
	remove_tree(path, NULL);
}

static bool make_directory(const char *path, mode_t mode)
{
	return mkdir(path, 0700) == 0 && chmod(path, mode) == 0;
}

static int lock_directory(const char *path, int how)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0 && flock(fd, how) != 0)
		close_descriptor(&fd);
	return fd;
}

static bool is_workspace(const char *path)
{
	g_autofree char *marker = g_build_filename(path, MARKER, NULL);
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
	       access(marker, F_OK) == 0;
}

GPtrArray *workspace_list(void)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) entries = g_dir_open(base_directory(), 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(base_directory(), name, NULL);

		if (g_str_has_prefix(name, PREFIX) && is_workspace(path))
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
	return paths;
}

/* The note is the session's name, a newline, and the home of its daemon. */
static void destroy_noted_session(const char *path)
{
	g_autofree char *file = g_build_filename(path, SESSION_NOTE, NULL);
	g_autofree char *note = NULL;

	if (!g_file_get_contents(file, &note, NULL, NULL))
		return;

	g_auto(GStrv) fields = g_strsplit(note, "\n", 2);

	if (g_strv_length(fields) == 2)
		control_discard(&(struct daemon){ .home = fields[1] }, fields[0]);
}

static void end_orphaned_daemon(const char *path)
{
	g_autofree char *annex = annex_of(path);
	bool has_annex = annex && access(annex, F_OK) == 0;
	g_autofree char *home = g_build_filename(has_annex ? annex : path, DAEMON_HOME, NULL);

	daemon_end_orphan(home);
}

static void clear_stale_workspaces(void)
{
	g_autoptr(GPtrArray) paths = workspace_list();

	for (guint i = 0; i < paths->len; i++) {
		int lock = lock_directory(paths->pdata[i], LOCK_EX | LOCK_NB);

		if (lock < 0)
			continue;
		destroy_noted_session(paths->pdata[i]);
		end_orphaned_daemon(paths->pdata[i]);
		remove_with_annex(paths->pdata[i]);
		close(lock);
	}
}

static bool write_file(const struct workspace *workspace, const char *name, const char *text,
		       GError **error)
{
	g_autofree char *path = workspace_file(workspace, name);

	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool make_daemon_home(struct workspace *workspace, GError **error)
{
	g_autofree char *annex = annex_of(workspace->path);
	const char *parent = annex && make_directory(annex, 0711) ? annex : workspace->path;

	workspace->daemon_home = g_build_filename(parent, DAEMON_HOME, NULL);

	g_autofree char *run = g_build_filename(workspace->daemon_home, HOME_RUN_DIRECTORY, NULL);

	return g_mkdir_with_parents(run, 0700) == 0 || fail_errno(error, "cannot create %s", run);
}

bool workspace_create(struct workspace *workspace, GError **error)
{
	g_autofree char *path = g_build_filename(base_directory(), PREFIX "XXXXXX", NULL);

	clear_stale_workspaces();
	if (!g_mkdtemp_full(path, 0700))
		return fail_errno(error, "cannot create a directory in %s", base_directory());
	workspace->path = g_steal_pointer(&path);
	workspace->lock = lock_directory(workspace->path, LOCK_EX);
	if (workspace->lock < 0)
		return fail_errno(error, "cannot lock %s", workspace->path);
	return write_file(workspace, MARKER, "", error) && make_daemon_home(workspace, error);
}

char *workspace_file(const struct workspace *workspace, const char *name)
{
	return g_build_filename(workspace->path, name, NULL);
}

/* Root's is under a random name, which is known only from the program's environment. */
const char *workspace_public_directory(struct workspace *workspace)
{
	g_autofree char *annex = annex_of(workspace->path);
	g_autofree char *secret = g_uuid_string_random();

	if (workspace->public_directory)
		return workspace->public_directory;
	if (annex)
		workspace->public_directory = g_build_filename(annex, secret, NULL);
	if (!annex || !make_directory(workspace->public_directory, 0711)) {
		g_free(workspace->public_directory);
		workspace->public_directory = g_strdup(workspace->daemon_home);
	}
	return workspace->public_directory;
}

const char *workspace_program_home(struct workspace *workspace)
{
	const char *home = workspace_public_directory(workspace);
	g_autofree char *run = g_build_filename(home, HOME_RUN_DIRECTORY, NULL);
	g_autofree char *to = g_build_filename(run, APPLICATION_SOCKET, NULL);
	g_autofree char *from = g_build_filename(workspace->daemon_home, HOME_RUN_DIRECTORY,
						 APPLICATION_SOCKET, NULL);

	return make_directory(run, 0711) && link(from, to) == 0 && chmod(to, 0666) == 0
		       ? home
		       : workspace->daemon_home;
}

char *workspace_session_name(const struct workspace *workspace, const char *name)
{
	return g_strconcat(name ? name : "threadline", strrchr(workspace->path, '-'), NULL);
}

bool workspace_note_session(const struct workspace *workspace, const struct daemon *daemon,
			    const char *session, GError **error)
{
	g_autofree char *note = g_strconcat(session, "\n", daemon->home, NULL);

	return daemon->pid || write_file(workspace, SESSION_NOTE, note, error);
}

void workspace_remove(struct workspace *workspace)
{
	if (!workspace->path)
		return;
	remove_with_annex(workspace->path);
	g_clear_pointer(&workspace->daemon_home, g_free);
	g_clear_pointer(&workspace->public_directory, g_free);
	close_descriptor(&workspace->lock);
	g_clear_pointer(&workspace->path, g_free);
}
