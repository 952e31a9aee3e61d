/* SPDX-License-Identifier: MIT */
/*
 * The THREADLINE_* variables, and the names that their patterns are matched with. The input is
 * an environment, one NAME=VALUE to a line; SYMBOL stands for a function of the program.
 */
#include "lib/format/batch.h"
#include "lib/preload/base/config.h"
#include "lib/preload/elf/match.h"
#include "tests/fuzz/fuzz.h"

static char **environment;

static char *lookup(const char *name)
{
	return (char *) g_environ_getenv(environment, name);
}

/* What follows "_Z" is taken for the demangled name, which leaves its shape to the input. */
static char *demangle(const char *symbol, char *buffer G_GNUC_UNUSED, size_t *size G_GNUC_UNUSED,
		      int *status)
{
	if (status)
		*status = 0;
	return strdup(symbol + strlen("_Z"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree struct config *settings = g_new0(struct config, 1);
	g_autofree char *text = input_text(data, size);
	struct symbol_names names;

	environment = g_strsplit(text, "\n", -1);
	config_read(settings, lookup);
	require(settings->batch_size > sizeof(struct batch_header));
	require(settings->batch_size <= BATCH_SIZE_MAX && settings->batch_size % 8 == 0);
	require(settings->max_depth > 0 && settings->text_used <= sizeof(settings->text));

	symbol_names_init(&names, lookup("SYMBOL") ? lookup("SYMBOL") : "main", lookup("NAMES"),
			  demangle);
	for (size_t i = 0; i < settings->pattern_count; i++) {
		require(settings->patterns[i].glob[0] != '\0');
		function_names_match(&names.forms, settings->patterns[i].glob);
	}
	symbol_names_deinit(&names);
	g_strfreev(environment);
	return 0;
}
