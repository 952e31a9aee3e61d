/* SPDX-License-Identifier: MIT */
/* Finds the CTF traces below a directory, and the stream files of a trace. */
#pragma once

#include "cli/util/completeness.h"

#include <glib.h>
#include <stdbool.h>

struct found {
	/* For each trace, a sorted GPtrArray of directories (rotated chunks) that ends in NULL. */
	GPtrArray *traces;
	/* Texts that say which files seem to be missing. */
	GPtrArray *warnings;
	/* What the recorders said of all that was found. It is set even if the search fails. */
	enum completeness completeness;
};

/* Fails unless there is at least one trace. */
bool find_traces(const char *directory, struct found *found, GError **error);
void found_clear(struct found *found);

/* The sorted paths of the files that libbabeltrace2 takes for streams. */
GPtrArray *find_stream_files(const char *directory);
