/* SPDX-License-Identifier: MIT */
/* What the fuzzers share: libFuzzer's entry points, a scratch directory and a check. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Standard error is closed while fuzzing; libFuzzer's backtrace gives the line. */
#define require(condition) ((condition) ? (void) 0 : abort())

/* tests/fuzz/run gives each fuzzer a TMPDIR of its own, and removes it. */
static inline char *scratch_path(const char *name)
{
	return g_build_filename(g_get_tmp_dir(), name, NULL);
}

static inline void put_scratch_file(const char *name, const void *data, size_t size)
{
	g_autofree char *path = scratch_path(name);
	g_autofree char *directory = g_path_get_dirname(path);

	require(g_mkdir_with_parents(directory, 0700) == 0);
	require(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* The input as a string of exactly that size, so that reading past its end is caught. */
static inline char *input_text(const uint8_t *data, size_t size)
{
	return g_strndup((const char *) data, size);
}
