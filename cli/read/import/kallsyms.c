/* SPDX-License-Identifier: MIT */
/* Reads lines of "ADDRESS TYPE NAME [MODULE]" into a table that is sorted by address. */
#include "cli/read/import/kallsyms.h"

#include "cli/read/text/source.h"
#include "cli/util/error.h"

#include <string.h>

/*
 * ftrace gives the address of a function's call to the tracer, which follows a few instructions at
 * most. One that lies further in shows that the list is of another boot.
 */
#define MAX_ENTRY_OFFSET 64

struct kernel_symbol {
	uint64_t address;
	const char *name;
};

struct kallsyms {
	GArray *symbols;
	GStringChunk *names;
};

void kallsyms_destroy(struct kallsyms *symbols)
{
	g_array_unref(symbols->symbols);
	g_string_chunk_free(symbols->names);
	g_free(symbols);
}

static gint compare_addresses(gconstpointer left, gconstpointer right)
{
	const struct kernel_symbol *first = left, *second = right;

	return (first->address > second->address) - (first->address < second->address);
}

/* False if LINE does not list a function. */
static bool add_line(struct kallsyms *symbols, char *line)
{
	char *type;
	uint64_t address = g_ascii_strtoull(g_strdelimit(line, "\t", ' '), &type, 16);

	if (type == line || *type != ' ')
		return false;
	type = g_strstrip(type);
	if (!*type || !strchr("tTwW", *type) || type[1] != ' ')
		return false;
	if (address != 0) {
		struct kernel_symbol symbol = {
			address, g_string_chunk_insert(symbols->names, g_strchug(type + 1))
		};

		g_array_append_val(symbols->symbols, symbol);
	}
	return true;
}

static bool read_lines(struct kallsyms *symbols, struct source *source, GError **error)
{
	bool lists_functions = false;
	size_t length;

	source_promise_no_rewind(source);
	for (char *line; (line = source_line(source, &length));)
		lists_functions |= add_line(symbols, line);
	if (source->error)
		return fail(error, "%s", source->error->message);
	if (!lists_functions)
		return fail(error,
			    "%s lists no functions; --symbols takes a copy of /proc/kallsyms",
			    source->name);
	return symbols->symbols->len > 0 ||
	       fail(error, "every address in %s is 0; copy /proc/kallsyms as root", source->name);
}

struct kallsyms *kallsyms_read(const char *path, GError **error)
{
	FILE *file = fopen(path, "re");
	struct source source;

	if (!file) {
		set_errno_error(error, "cannot open %s", path);
		return NULL;
	}

	g_autoptr(Kallsyms) symbols = g_new(struct kallsyms, 1);

	symbols->symbols = g_array_new(FALSE, FALSE, sizeof(struct kernel_symbol));
	symbols->names = g_string_chunk_new(1 << 16);
	source_init(&source, file, path);

	bool done = read_lines(symbols, &source, error);

	source_deinit(&source);
	fclose(file);
	g_array_sort(symbols->symbols, compare_addresses);
	return done ? g_steal_pointer(&symbols) : NULL;
}

const char *kallsyms_function(const struct kallsyms *symbols, uint64_t address)
{
	const struct kernel_symbol *all = (const void *) symbols->symbols->data;
	guint low = 0, high = symbols->symbols->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	/* Of several names for one address, the kernel prints the first. */
	while (low > 1 && all[low - 2].address == all[low - 1].address)
		low--;
	return low > 0 && address - all[low - 1].address <= MAX_ENTRY_OFFSET ? all[low - 1].name
									     : NULL;
}
