/* SPDX-License-Identifier: MIT */
/* A CTF trace is a directory with a metadata file; the other files in it are its streams. */
#pragma once

#include <stdbool.h>

#define METADATA_FILE "metadata"

/* To be freed. The file need not exist. */
char *metadata_path(const char *directory);
bool has_metadata(const char *directory);
/* Judges by the name alone. PATH includes a directory. */
bool is_metadata_path(const char *path);
