/* SPDX-License-Identifier: MIT */
/* Files and directories that appear whole or not at all, and never at the cost of others' files. */
#pragma once

#include "cli/util/completeness.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file; /* write here; errors are found by output_commit() */
	char *path;
	char *target;    /* the regular file to replace, or NULL when writing straight to `path` */
	char *temporary; /* NULL while the data has no name */
};

/* PATH "-" is standard output. That, devices and pipes are written directly. */
struct output *output_open(const char *path, GError **error);
bool output_commit(struct output *output, GError **error);
/* Discards what was not committed. */
void output_destroy(struct output *output);
typedef struct output Output;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_destroy)

/* Fails if any write to FILE has, unless its reader has gone. Standard output needs no PATH. */
bool stream_flush(FILE *file, const char *path, GError **error);

/* For spilling: a private file in $TMPDIR that has no name, open to write and read. Or -1. */
int scratch_file_open(GError **error);

/* Marks a directory as Threadline's, and lists the files that it wrote there. */
#define OUTPUT_MARKER ".threadline"

/*
 * For both kinds of directory, one that Threadline wrote earlier at PATH moves to PATH.old, and
 * any other that is not empty is refused at once, as is one that is still being written.
 */
struct output_directory {
	char *path; /* write here; absolute */
	char *target;
	int marker; /* locked while we write */
	bool claimed, existed, committed;
};

/* Written under another name; it takes PATH's place at the commit. */
struct output_directory *output_directory_stage(const char *path, GError **error);
/*
 * Written at PATH itself, as a recording is, which others may read while it grows. Put in it only
 * the traces that output-looks.c knows, and files whose names begin with OUTPUT_MARKER.
 */
struct output_directory *output_directory_claim(const char *path, GError **error);
/* Until then, readers find the directory being written, or cut short if its writer has died. */
bool output_directory_commit_as(struct output_directory *directory, enum completeness completeness,
				GError **error);
/* The same, with COMPLETENESS_UNKNOWN. */
bool output_directory_commit(struct output_directory *directory, GError **error);
/* Removes what was not committed: commit a recording that is worth keeping even after an error. */
void output_directory_destroy(struct output_directory *directory);
typedef struct output_directory OutputDirectory;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputDirectory, output_directory_destroy)

/* Removes a directory that the caller made, with all in it. Follows no symbolic link. */
bool remove_tree(const char *path, GError **error);
/* The same, but the directory itself stays. */
bool remove_contents(const char *path, GError **error);
