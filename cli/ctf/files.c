/* SPDX-License-Identifier: MIT */
/* Where a trace keeps its metadata. */
#include "cli/ctf/files.h"

#include <glib.h>

char *metadata_path(const char *directory)
{
	return g_build_filename(directory, METADATA_FILE, NULL);
}

bool has_metadata(const char *directory)
{
	g_autofree char *path = metadata_path(directory);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool is_metadata_path(const char *path)
{
	return g_str_has_suffix(path, "/" METADATA_FILE);
}
