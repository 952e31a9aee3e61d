/* SPDX-License-Identifier: MIT */
/* Output files that appear whole or not at all. */
#include "cli/util/output.h"

#include "cli/util/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *temporary_name(const char *target)
{
	g_autofree char *parent = g_path_get_dirname(target);

	return g_strdup_printf("%s/.threadline-%08x%08x", parent, g_random_int(), g_random_int());
}

/* A nameless file leaves nothing behind however we end, but some file systems have none. */
static int open_temporary(struct output *output)
{
	g_autofree char *parent = g_path_get_dirname(output->target);
	int fd = -1;

	if (access("/proc/self/fd", X_OK) == 0)
		fd = open(parent, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	if (fd >= 0)
		return fd;

	g_autofree char *name = temporary_name(output->target);

	fd = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
	if (fd >= 0)
		output->temporary = g_steal_pointer(&name);
	return fd;
}

static FILE *open_stream(struct output *output)
{
	struct stat old;
	bool exists = stat(output->path, &old) == 0;

	if (exists && (!S_ISREG(old.st_mode) || g_str_has_prefix(output->path, "/dev/std") ||
		       g_str_has_prefix(output->path, "/dev/fd/")))
		return fopen(output->path, "ae");
	if (exists && access(output->path, W_OK) != 0)
		return NULL;
	output->target = exists ? realpath(output->path, NULL) : g_strdup(output->path);

	int fd = output->target ? open_temporary(output) : -1;

	if (fd < 0)
		return NULL;
	if (exists)
		fchmod(fd, old.st_mode & ACCESSPERMS);
	return fdopen(fd, "w");
}

struct output *output_open(const char *path, GError **error)
{
	g_autoptr(Output) output = g_new0(struct output, 1);

	output->path = g_strdup(path);
	output->file = strcmp(path, "-") == 0 ? stdout : open_stream(output);
	if (!output->file) {
		set_errno_error(error, "cannot write %s", path);
		return NULL;
	}
	return g_steal_pointer(&output);
}

static bool give_name(struct output *output)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fileno(output->file));
	g_autofree char *name = temporary_name(output->target);

	if (linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
		return false;
	output->temporary = g_steal_pointer(&name);
	return true;
}

static bool reader_has_gone(FILE *file)
{
	struct pollfd end = { .fd = fileno(file) };

	return poll(&end, 1, 0) == 1 && end.revents & (POLLERR | POLLHUP);
}

bool stream_flush(FILE *file, const char *path, GError **error)
{
	bool flushed = fflush(file) == 0;
	int cause = errno;

	if (flushed && !ferror(file))
		return true;
	if (flushed ? reader_has_gone(file) : cause == EPIPE)
		return true;
	/* stdio does not keep the cause of an earlier failure, and errno may be another call's. */
	if (flushed && cause != ENOSPC && cause != EDQUOT && cause != EFBIG && cause != EBADF)
		cause = EIO;
	return fail(error, "cannot write %s: %s", file == stdout ? "to standard output" : path,
		    g_strerror(cause));
}

bool output_commit(struct output *output, GError **error)
{
	if (!stream_flush(output->file, output->path, error))
		return false;
	if (!output->target)
		return true;
	if ((!output->temporary && !give_name(output)) ||
	    fclose(g_steal_pointer(&output->file)) != 0 ||
	    rename(output->temporary, output->target) != 0)
		return fail_errno(error, "cannot write %s", output->path);
	g_clear_pointer(&output->temporary, g_free);
	return true;
}

void output_destroy(struct output *output)
{
	if (!output)
		return;
	if (output->file && output->file != stdout)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
	g_free(output->temporary);
	g_free(output->target);
	g_free(output->path);
	g_free(output);
}

int scratch_file_open(GError **error)
{
	g_autofree char *name = g_build_filename(g_get_tmp_dir(), "threadline-XXXXXX", NULL);
	int fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);

	if (fd < 0)
		set_errno_error(error, "cannot create a temporary file in %s (TMPDIR moves it)",
				g_get_tmp_dir());
	else
		unlink(name);
	return fd;
}
