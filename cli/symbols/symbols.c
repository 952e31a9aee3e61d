/* SPDX-License-Identifier: MIT */
/* Chooses among the sources of symbols, and demangles what they give. */
#include "cli/symbols/symbols.h"

#include "cli/model/sink.h"
#include "cli/symbols/binary.h"
#include "cli/symbols/carried.h"
#include "cli/symbols/generated.h"
#include "cli/symbols/saved.h"
#include "cli/util/error.h"
#include "cli/util/names.h"
#include "lib/format/names.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

/* What is known of a module's file on disk. */
struct disk_file {
	struct binary *binary;   /* or NULL */
	struct symbol_list *map; /* in its place, for generated code */
	GError *problem;         /* why not */
	bool warned;
};

struct symbols {
	struct resolver resolver;
	struct file_search search;
	GPtrArray *lists;       /* of struct symbol_list */
	GHashTable *loaded;     /* saved with the recording */
	GHashTable *found;      /* in binaries: what symbols_save() writes */
	GHashTable *noted;      /* the binaries' entries that are in `found` */
	GHashTable *disk_files; /* module -> struct disk_file */
	GHashTable *carried;    /* by the trace itself */
	bool warned_of_no_module, warned_of_no_map;
	char *name, *linkage_name; /* of the latest lookup */
};

static void disk_file_destroy(void *data)
{
	struct disk_file *file = data;

	binary_close(file->binary);
	g_clear_pointer(&file->map, symbol_list_destroy);
	g_clear_error(&file->problem);
	g_free(file);
}

static struct disk_file *disk_file_of(struct symbols *symbols, const struct module *module)
{
	struct disk_file *file = g_hash_table_lookup(symbols->disk_files, module);

	if (!file) {
		file = g_new0(struct disk_file, 1);
		if (module_is_generated(module))
			file->map = generated_map_read(module, &file->problem);
		else
			file->binary = binary_open(module, &symbols->search, &file->problem);
		module_map_insert(symbols->disk_files, module, file);
	}
	return file;
}

/* One address, as it is in the module's file and as the process saw it. */
struct query {
	enum symbol_kind kind;
	const struct module *module;
	uint64_t file_address, process_address;
	uint64_t offset; /* the answer's */
};

static const struct table_entry *find_in(struct table *table, struct query *query, uint64_t address)
{
	const struct table_entry *entry = table ? table_find(table, query->kind, address) : NULL;

	if (entry)
		query->offset = address - entry->start;
	return entry;
}

static const struct table_entry *find_in_lists(struct symbols *symbols, struct query *query)
{
	const struct table_entry *entry = NULL;

	for (guint i = 0; !entry && i < symbols->lists->len; i++) {
		struct symbol_list *list = symbols->lists->pdata[i];

		if (query->module && symbol_list_describes(list, query->module))
			entry = find_in(list->table, query, query->file_address);
		if (!entry)
			entry = find_in(list->table, query, query->process_address);
	}
	return entry;
}

/* A list that does not say whose it is may be any module's: believe only a direct hit. */
static const struct table_entry *find_in_unclaimed_lists(struct symbols *symbols,
							 struct query *query)
{
	for (guint i = 0; i < symbols->lists->len; i++) {
		struct symbol_list *list = symbols->lists->pdata[i];

		if (list->owner || list->is_program)
			continue;

		const struct table_entry *entry = find_in(list->table, query, query->file_address);

		if (entry && query->offset == 0)
			return entry;
	}
	return NULL;
}

static const struct table_entry *note_found(struct symbols *symbols, const struct query *query,
					    const struct table_entry *entry)
{
	struct table *found = saved_get(symbols->found, query->module);

	if (entry && g_hash_table_add(symbols->noted, (void *) entry))
		table_add(found, query->kind, entry);
	return entry;
}

/* Once names were saved, a perf map on disk may be that of a later process. */
static const struct table_entry *find_in_generated(struct symbols *symbols, struct query *query)
{
	struct table *saved = saved_find(symbols->loaded, query->module);

	if (saved)
		return find_in(saved, query, query->file_address);

	const struct symbol_list *map = disk_file_of(symbols, query->module)->map;

	return note_found(symbols, query,
			  find_in(map ? map->table : NULL, query, query->file_address));
}

/* With a function that has a source file, all that was found inlined in it was saved too. */
static bool has_saved_inlined(struct table *saved, uint64_t key)
{
	const struct table_entry *function =
		saved ? table_find(saved, SYMBOL_FUNCTION, key / INLINED_LEVELS) : NULL;

	return function && function->file;
}

static const struct table_entry *find_in_module(struct symbols *symbols, struct query *query)
{
	if (module_is_generated(query->module))
		return find_in_generated(symbols, query);

	struct table *saved = saved_find_build(symbols->loaded, query->module);
	const struct table_entry *entry = find_in(saved, query, query->file_address);

	if (query->kind == SYMBOL_INLINED && has_saved_inlined(saved, query->file_address))
		return entry;
	/* The user who gives a sysroot may have debug files that the traced machine lacked. */
	if (entry && (entry->file || !symbols->search.sysroot || !query->module->build_id))
		return entry;
	/* Without a build id, nothing shows that the file is still the one that was traced. */
	if (saved && !query->module->build_id && !symbols->search.sysroot)
		return NULL;

	struct binary *binary = disk_file_of(symbols, query->module)->binary;

	if (!binary)
		return entry;

	const struct table_entry *fresh =
		note_found(symbols, query, binary_find(binary, query->kind, query->file_address));

	if (!fresh)
		return entry;
	query->offset = query->file_address - fresh->start;
	return fresh;
}

/*
 * A file tells more than the trace carries, such as lines. But without a build id, the file at that
 * path, and what was saved from it, may be of any version of the plugin.
 */
static const struct table_entry *find_in_plugin(struct symbols *symbols, struct query *query)
{
	struct table *table = carried_table_of(symbols->carried, query->module);
	const struct table_entry *entry = find_in_module(symbols, query);
	struct query again = *query;

	if (!table || (entry && query->module->build_id) || query->kind > SYMBOL_DATA)
		return entry;

	const struct table_entry *carried = find_in(table, &again, query->file_address);

	/* A stripped plugin carries only its exported functions, and may have a debug file. */
	if (!carried || (entry && entry->start == carried->start && entry->size == carried->size &&
			 strcmp(entry->name, carried->name) == 0))
		return entry;
	*query = again;
	return carried;
}

static void explain_missing_name(struct symbols *symbols, const struct module *module)
{
	if (!module) {
		if (!symbols->warned_of_no_module && symbols->lists->len == 0)
			warning("the trace does not say which binary holds some addresses; "
				"name them with --symbols FILE (the output of nm, or a perf map)");
		symbols->warned_of_no_module = true;
		return;
	}

	struct disk_file *file = g_hash_table_lookup(symbols->disk_files, module);

	if (!file || file->warned)
		return;
	file->warned = true;
	if (module_is_generated(module)) {
		if (file->problem && !symbols->warned_of_no_map)
			notice("generated code has no names, as %s; have the run-time write a perf map",
			       file->problem->message);
		symbols->warned_of_no_map |= file->problem != NULL;
		return;
	}
	/* What the recorder could not name in the right binary either is no news. */
	if (file->problem && !saved_find_build(symbols->loaded, module))
		warning("%s, so its functions are shown as addresses; "
			"point to the traced binary with --sysroot DIR, or give --symbols FILE",
			file->problem->message);
	else if (file->binary && binary_is_stripped(file->binary) &&
		 binary_is_instrumented(file->binary))
		warning("%s is stripped, so some of its functions are shown as addresses; install its debug "
			"file, or point to a copy with symbols with --sysroot DIR",
			module->path);
}

static bool lookup(struct resolver *resolver, enum symbol_kind kind, const struct module *module,
		   uint64_t file_address, uint64_t process_address, struct symbol *symbol)
{
	struct symbols *symbols = sink_owner(resolver, struct symbols, resolver);
	struct query query = { kind, module, file_address, process_address, 0 };
	const struct table_entry *entry = find_in_lists(symbols, &query);

	if (!entry && module)
		entry = find_in_plugin(symbols, &query);
	if (!entry && module)
		entry = find_in_unclaimed_lists(symbols, &query);
	if (!entry) {
		if (kind == SYMBOL_FUNCTION)
			explain_missing_name(symbols, module);
		return false;
	}
	g_free(symbols->linkage_name);
	g_free(symbols->name);
	symbols->linkage_name = g_strndup(entry->name, symbol_length(entry->name));
	symbols->name = symbol_name(symbols->linkage_name);
	*symbol = (struct symbol){ .name = symbols->name,
				   .linkage_name = symbols->linkage_name,
				   .file = entry->file,
				   .line = entry->line,
				   .offset = query.offset };
	return true;
}

static struct code_segment find_code(struct resolver *resolver, const struct module *module)
{
	struct disk_file *file =
		disk_file_of(sink_owner(resolver, struct symbols, resolver), module);

	if (file->problem && !file->warned)
		warning("%s, so its samples have no names; point to it with --sysroot DIR",
			file->problem->message);
	file->warned |= file->problem != NULL;
	return file->binary ? binary_code(file->binary) : (struct code_segment){ 0 };
}

struct symbols *symbols_create(const char *sysroot)
{
	struct symbols *symbols = g_new0(struct symbols, 1);

	symbols->resolver = (struct resolver){ .lookup = lookup, .find_code = find_code };
	symbols->search.sysroot = g_strdup(sysroot);
	symbols->lists = g_ptr_array_new_with_free_func((GDestroyNotify) symbol_list_destroy);
	symbols->loaded = saved_create();
	symbols->found = saved_create();
	symbols->noted = g_hash_table_new(NULL, NULL);
	symbols->disk_files = module_map_create(disk_file_destroy);
	symbols->carried = carried_tables_create();
	return symbols;
}

void symbols_destroy(struct symbols *symbols)
{
	if (!symbols)
		return;
	g_hash_table_unref(symbols->carried);
	g_hash_table_unref(symbols->disk_files);
	g_hash_table_unref(symbols->noted);
	g_hash_table_unref(symbols->found);
	g_hash_table_unref(symbols->loaded);
	g_ptr_array_unref(symbols->lists);
	g_free(symbols->search.sysroot);
	g_free(symbols->linkage_name);
	g_free(symbols->name);
	g_free(symbols);
}

struct resolver *symbols_resolver(struct symbols *symbols)
{
	return &symbols->resolver;
}

void symbols_set_processes(struct symbols *symbols, const GPtrArray *processes)
{
	symbols->search.processes = processes;
}

bool symbols_add_list(struct symbols *symbols, const char *path, GError **error)
{
	g_autofree char *text = NULL;
	gsize length;

	return g_file_get_contents(path, &text, &length, error) &&
	       symbol_lists_parse(symbols->lists, path, text, length, error);
}

/* False if DIRECTORY has no saved symbols. */
static bool load_from(struct symbols *symbols, const char *directory)
{
	g_autofree char *path = g_build_filename(directory, SAVED_SYMBOLS_FILE, NULL);
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return false;
	if (!g_file_get_contents(path, &text, NULL, &error) ||
	    !saved_parse(symbols->loaded, path, text, &error))
		warning("%s; the names that it lacks must come from the binaries", error->message);
	return true;
}

void symbols_load_saved(struct symbols *symbols, const char *directory)
{
	g_autofree char *path = realpath(directory, NULL);
	FTS *tree =
		path ? fts_open((char *[]){ path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, NULL) : NULL;
	bool found = false;

	if (!tree)
		return;
	for (FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_D)
			continue;
		if (entry->fts_level > 0 && entry->fts_name[0] == '.')
			fts_set(tree, entry, FTS_SKIP);
		else
			found |= load_from(symbols, entry->fts_path);
	}
	fts_close(tree);
	for (char *slash; !found && (slash = strrchr(path, '/')) && slash > path;) {
		*slash = '\0';
		found = load_from(symbols, path);
	}
}

bool symbols_save(struct symbols *symbols, const char *directory, GError **error)
{
	return saved_store(symbols->found, directory, error);
}
