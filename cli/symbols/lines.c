/* SPDX-License-Identifier: MIT */
/* Source lines from DWARF. Each compilation unit is read once, when it is first needed. */
#include "cli/symbols/lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

struct unit {
	Dwarf_Die root;
	Dwarf_Die split; /* in the .dwo file, if there is one; else the same as `root` */
	bool indexed;
};

struct range {
	Dwarf_Addr start, end;
	guint unit;
};

struct lines {
	Dwarf *dwarf;
	GArray *units;
	GArray *ranges;        /* sorted; our own, because clang writes no .debug_aranges */
	GHashTable *functions; /* address -> Dwarf_Die */
	GStringChunk *files;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void list_units(struct lines *lines)
{
	struct unit unit = { 0 };
	Dwarf_CU *cu = NULL;
	uint8_t type;

	while (dwarf_get_units(lines->dwarf, cu, &cu, NULL, &type, &unit.root, &unit.split) == 0) {
		struct range range = { .unit = lines->units->len };
		Dwarf_Addr base;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		if (type != DW_UT_skeleton || !unit.split.cu)
			unit.split = unit.root;
		g_array_append_val(lines->units, unit);

		/* The linker leaves the functions that it discarded at address 0. */
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&unit.root, at, &base, &range.start, &range.end)) > 0;)
			if (range.start != 0 && range.start < range.end)
				g_array_append_val(lines->ranges, range);
	}
	g_array_sort(lines->ranges, compare_ranges);
}

struct lines *lines_open(Elf *elf)
{
	struct lines *lines = g_new0(struct lines, 1);

	lines->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	lines->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
	lines->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
	lines->functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	lines->files = g_string_chunk_new(1 << 12);
	if (lines->dwarf)
		list_units(lines);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	g_string_chunk_free(lines->files);
	g_hash_table_unref(lines->functions);
	g_array_unref(lines->ranges);
	g_array_unref(lines->units);
	dwarf_end(lines->dwarf);
	g_free(lines);
}

static struct unit *find_unit(struct lines *lines, uint64_t address)
{
	const struct range *ranges = (const struct range *) lines->ranges->data;
	guint low = 0, high = lines->ranges->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (ranges[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address >= ranges[low - 1].end)
		return NULL;
	return &g_array_index(lines->units, struct unit, ranges[low - 1].unit);
}

static int index_function(Dwarf_Die *die, void *data)
{
	struct lines *lines = data;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		g_hash_table_insert(lines->functions, GSIZE_TO_POINTER(start),
				    g_memdup2(die, sizeof(*die)));
	return DWARF_CB_OK;
}

/* Not dwarf_decl_file(), which takes file 0 for "none", though in DWARF 5 it is the main file. */
static const char *declared_file(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Half version;
	Dwarf_Die root;

	if (!dwarf_attr_integrate(function, DW_AT_decl_file, &attribute) ||
	    dwarf_formudata(&attribute, &index) != 0 ||
	    !dwarf_cu_die(attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (index == 0 && version < 5) || dwarf_getsrcfiles(&root, &files, NULL) != 0)
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

static const char *full_path(struct lines *lines, struct unit *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *directory =
		dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute));
	g_autofree char *path = NULL;

	if (g_path_is_absolute(file))
		path = g_canonicalize_filename(file, "/");
	else if (directory && g_path_is_absolute(directory))
		path = g_canonicalize_filename(file, directory);
	return g_string_chunk_insert_const(lines->files, path ? path : file);
}

static Dwarf_Die *find_function(struct lines *lines, struct unit *unit, uint64_t start)
{
	if (!unit->indexed)
		dwarf_getfuncs(&unit->split, index_function, lines, 0);
	unit->indexed = true;
	return g_hash_table_lookup(lines->functions, GSIZE_TO_POINTER(start));
}

const char *lines_find(struct lines *lines, uint64_t address, unsigned int *line)
{
	struct unit *unit = find_unit(lines, address);
	int number = 0;

	if (!unit)
		return NULL;

	Dwarf_Die *function = find_function(lines, unit, address);
	const char *file = function ? declared_file(function) : NULL;

	/* Failing the line of its name, that of its first instruction. */
	if (!file || dwarf_decl_line(function, &number) != 0) {
		Dwarf_Line *row = dwarf_getsrc_die(&unit->root, address);

		file = row && dwarf_lineno(row, &number) == 0 ? dwarf_linesrc(row, NULL, NULL)
							      : NULL;
	}
	if (!file)
		return NULL;
	*line = MAX(number, 0);
	return full_path(lines, unit, file);
}

/* Moves SCOPE to the outermost inlined call within it that holds ADDRESS. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
	for (int end = dwarf_child(scope, scope); end == 0;) {
		int tag = dwarf_tag(scope);

		if (tag == DW_TAG_subprogram || dwarf_haspc(scope, address) != 1)
			end = dwarf_siblingof(scope, scope);
		else if (tag == DW_TAG_inlined_subroutine)
			return true;
		else
			end = dwarf_child(scope, scope);
	}
	return false;
}

bool lines_find_inlined(struct lines *lines, uint64_t start, uint64_t address, unsigned int level,
			struct table_entry *entry)
{
	struct unit *unit = find_unit(lines, start);
	const Dwarf_Die *function = unit ? find_function(lines, unit, start) : NULL;
	Dwarf_Attribute attribute;
	int number = 0;

	if (!function)
		return false;

	Dwarf_Die call = *function;

	for (unsigned int i = 0; i <= level; i++)
		if (!descend(&call, address))
			return false;

	const char *file = declared_file(&call);

	entry->name = dwarf_formstring(dwarf_attr_integrate(&call, DW_AT_linkage_name, &attribute));
	entry->name = entry->name ? entry->name : dwarf_diename(&call);
	if (file && dwarf_decl_line(&call, &number) == 0) {
		entry->file = full_path(lines, unit, file);
		entry->line = MAX(number, 0);
	}
	return entry->name && *entry->name;
}

Dwarf_Die *lines_unit(struct lines *lines, uint64_t address)
{
	struct unit *unit = find_unit(lines, address);

	return unit ? &unit->split : NULL;
}

Dwarf_Die *lines_function(struct lines *lines, uint64_t address)
{
	struct unit *unit = find_unit(lines, address);

	return unit ? find_function(lines, unit, address) : NULL;
}
