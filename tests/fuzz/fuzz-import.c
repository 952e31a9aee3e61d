/* SPDX-License-Identifier: MIT */
/* The importers: a log is refused with a reason, or gives calls that nest. */
#include "cli/analysis/profile.h"
#include "cli/read/import/import.h"
#include "tests/fuzz/fuzz.h"

/* Short enough for small inputs to be merged from several sorted runs. */
#define RUN_LENGTH 16

static const char *const patterns[] = {
	"^(?<time_ms>\\S+) (?<tid>\\w+) ((?<enter>->)|(?<exit><-)) (?<function>.+)",
	"^(?<time_ms>\\S+) (?<tid>\\w+) (?<message>tells) (?<to>\\w+) (?<function>.*)",
	NULL,
};

static void try_import(const uint8_t *data, size_t size, const struct import_options *options)
{
	FILE *file = fmemopen((void *) data, size, "r");
	g_autoptr(GError) error = NULL;
	g_autoptr(Import) import = import_read(file, "log", options, &error);
	g_autoptr(CallProfile) profile = profile_create(true);
	g_autoptr(Model) model = model_create(&profile->sink, NULL);

	fclose(file);
	if (!import || !import_feed(import, model, &error)) {
		require(error);
		return;
	}
	require(!error);
	model_finish(model);
	for (guint i = 0; i < profile->rows->len; i++) {
		const struct profile_row *row = profile->rows->pdata[i];

		require(row->self_ns >= 0 && row->self_ns <= row->total_ns);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Inputs stay plain logs: "#!" in front chooses --pattern, and the size the rest. */
	bool by_pattern = size > 1 && data[0] == '#' && data[1] == '!';
	struct import_options options = { .patterns = by_pattern ? patterns : NULL,
					  .detail = size % 2,
					  .run_length = size % 8 ? 0 : RUN_LENGTH };

	try_import(data, size, &options);
	options.lenient = true;
	try_import(data, size, &options);
	return 0;
}
