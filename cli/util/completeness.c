/* SPDX-License-Identifier: MIT */
/* Writes and reads the dotfile that says how a recording ended. */
#include "cli/util/completeness.h"

#include "cli/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The first is there from the start, and stays if the writer is killed. */
#define UNFINISHED_FILE OUTPUT_MARKER "-unfinished"
#define CUT_SHORT_FILE OUTPUT_MARKER "-cut-short"
#define COMPLETE_FILE OUTPUT_MARKER "-complete"

const char *completeness_complaint(enum completeness completeness)
{
	switch (completeness) {
	case COMPLETENESS_DAMAGED:
		return "was cut short or damaged, so parts of it are missing";
	case COMPLETENESS_CUT_SHORT:
		return "was cut short, so later calls may be missing";
	case COMPLETENESS_BEING_WRITTEN:
		return "is still being written, so the latest calls may be missing";
	default:
		return NULL;
	}
}

bool completeness_begin(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, UNFINISHED_FILE, NULL);
	int fd = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);

	return fd >= 0 && close(fd) == 0;
}

bool completeness_end(const char *directory, enum completeness completeness)
{
	g_autofree char *from = g_build_filename(directory, UNFINISHED_FILE, NULL);
	g_autofree char *to = g_build_filename(
		directory, is_incomplete(completeness) ? CUT_SHORT_FILE : COMPLETE_FILE, NULL);

	return (completeness == COMPLETENESS_UNKNOWN ? unlink(from) : rename(from, to)) == 0;
}

void completeness_revoke(const char *directory)
{
	g_autofree char *from = g_build_filename(directory, COMPLETE_FILE, NULL);
	g_autofree char *to = g_build_filename(directory, CUT_SHORT_FILE, NULL);

	rename(from, to);
}

bool has_writer(const char *directory)
{
	g_autofree char *marker = g_build_filename(directory, OUTPUT_MARKER, NULL);
	int fd = open(marker, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;

	if (fd >= 0)
		close(fd);
	return locked;
}

static bool has_file(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool completeness_at(const char *directory, enum completeness *completeness)
{
	bool unfinished = has_file(directory, UNFINISHED_FILE);

	/* The writer may finish between two of these tests, so the file is looked for again. */
	if (unfinished && has_writer(directory))
		*completeness = COMPLETENESS_BEING_WRITTEN;
	else if ((unfinished && has_file(directory, UNFINISHED_FILE)) ||
		 has_file(directory, CUT_SHORT_FILE))
		*completeness = COMPLETENESS_CUT_SHORT;
	else if (has_file(directory, COMPLETE_FILE))
		*completeness = COMPLETENESS_WHOLE;
	else if (has_file(directory, OUTPUT_MARKER))
		*completeness = COMPLETENESS_UNKNOWN;
	else
		return false;
	return true;
}

enum completeness completeness_around(const char *directory)
{
	g_autofree char *path = realpath(directory, NULL);
	enum completeness completeness = COMPLETENESS_UNKNOWN;

	while (path && *path && !completeness_at(path, &completeness))
		*strrchr(path, '/') = '\0';
	return completeness;
}
