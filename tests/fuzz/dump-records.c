/* SPDX-License-Identifier: MIT */
/* Writes what the parsing process sends for a trace, as a seed for fuzz-events. */
#include "cli/read/ctf/find.h"
#include "cli/read/ctf/parser.h"

#include <stdio.h>
#include <stdlib.h>

/* A few events of each class say as much as all of them, and keep the fuzzer fast. */
#define EVENTS_PER_CLASS 12
#define CLASSES_MAX 4096

static bool dump(const GPtrArray *traces, GError **error)
{
	static unsigned int seen[CLASSES_MAX];
	g_autoptr(Parser) parser = parser_start(traces, error);
	const struct wire_header *record = NULL;

	while (parser && (record = parser_next(parser, error)) && record->kind < WIRE_ERROR) {
		const struct wire_event *event = (const void *) record;

		if (record->kind != WIRE_EVENT ||
		    seen[event->class % CLASSES_MAX]++ < EVENTS_PER_CLASS)
			fwrite(record, record->size, 1, stdout);
	}
	return record && record->kind == WIRE_END;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct found found = { 0 };
	bool done = argc == 2 && find_traces(argv[1], &found, &error) && dump(found.traces, &error);

	found_clear(&found);
	if (!done)
		fprintf(stderr, "dump-records: %s\n",
			error ? error->message : "give one readable trace");
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
