/* SPDX-License-Identifier: MIT */
/*
 * The converter keeps only the start and the path of a mapping: no length, offset or build id.
 * So an address belongs to the nearest mapping below it, which is taken for the file's code.
 */
#include "cli/read/perf/maps.h"

#include "cli/symbols/elf-file.h"

#include <string.h>

#define VDSO_MAX_SIZE 65536

struct mapped_file {
	const struct module *module;
	struct code_segment code; /* of no size if the file cannot be read */
	GHashTable *paths; /* offset in the code -> struct call_path; NULL until it is read */
};

struct mapping {
	uint64_t start;
	struct mapped_file *file;
	bool before_name; /* it is older than the process's latest name */
};

struct perf_maps {
	struct model *model;
	GHashTable *files;  /* by struct module */
	GHashTable *spaces; /* struct process -> GArray of struct mapping, by start */
};

static void file_destroy(void *data)
{
	struct mapped_file *file = data;

	g_clear_pointer(&file->paths, g_hash_table_unref);
	g_free(file);
}

struct perf_maps *perf_maps_create(struct model *model)
{
	struct perf_maps *maps = g_new0(struct perf_maps, 1);

	maps->model = model;
	maps->files = g_hash_table_new_full(NULL, NULL, NULL, file_destroy);
	maps->spaces = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
	return maps;
}

void perf_maps_destroy(struct perf_maps *maps)
{
	g_hash_table_unref(maps->spaces);
	g_hash_table_unref(maps->files);
	g_free(maps);
}

static struct mapping *mapping_at(GArray *space, guint index)
{
	return &g_array_index(space, struct mapping, index);
}

/* How many mappings start at or below ADDRESS. */
static guint count_below(GArray *space, uint64_t address)
{
	guint low = 0, high = space ? space->len : 0;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (mapping_at(space, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct mapped_file *file_of(struct perf_maps *maps, const char *path)
{
	const struct module *module = model_module(maps->model, &(struct module){ .path = path });
	struct mapped_file *file = g_hash_table_lookup(maps->files, module);

	if (!file) {
		file = g_new0(struct mapped_file, 1);
		file->module = module;
		g_hash_table_insert(maps->files, (void *) module, file);
	}
	return file;
}

static void forget_earlier_program(GArray *space)
{
	guint kept = 0;

	for (guint i = 0; i < space->len; i++)
		if (!mapping_at(space, i)->before_name)
			*mapping_at(space, kept++) = *mapping_at(space, i);
	g_array_set_size(space, kept);
}

static GArray *space_of(struct perf_maps *maps, const struct process *process)
{
	GArray *space = g_hash_table_lookup(maps->spaces, process);

	if (!space) {
		space = g_array_new(FALSE, FALSE, sizeof(struct mapping));
		g_hash_table_insert(maps->spaces, (void *) process, space);
	}
	return space;
}

void perf_maps_add(struct perf_maps *maps, struct process *process, uint64_t start,
		   const char *path)
{
	GArray *space = space_of(maps, process);
	struct mapping mapping = { .start = start, .file = file_of(maps, path) };

	/* Nothing else tells an exec from a change of name. */
	if (strcmp(path, VDSO_PATH) == 0)
		forget_earlier_program(space);

	guint index = count_below(space, start);

	if (index > 0 && mapping_at(space, index - 1)->start == start)
		*mapping_at(space, index - 1) = mapping;
	else
		g_array_insert_val(space, index, mapping);
}

void perf_maps_fork(struct perf_maps *maps, const struct process *child,
		    const struct process *parent)
{
	GArray *space = g_hash_table_lookup(maps->spaces, parent);

	if (space)
		g_hash_table_insert(maps->spaces, (void *) child, g_array_copy(space));
}

void perf_maps_note_name(struct perf_maps *maps, const struct process *process)
{
	GArray *space = space_of(maps, process);

	for (guint i = 0; i < space->len; i++)
		mapping_at(space, i)->before_name = true;
}

static const struct call_path *path_named(struct model *model, const char *name)
{
	const struct function *function = model_function_named(model, name, NULL, 0);

	return model_path(model, &function, 1);
}

/* Memory that no file backs has a name such as "//anon" or "[heap]". */
static bool names_a_file(const char *path)
{
	return path[0] == '/' && path[1] != '/';
}

/* NULL if OFFSET is not in the file's code. */
static const struct call_path *code_in(struct model *model, struct mapped_file *file,
				       uint64_t offset)
{
	if (strcmp(file->module->path, VDSO_PATH) == 0 && offset < VDSO_MAX_SIZE)
		return path_named(model, VDSO_PATH);
	if (!file->paths) {
		file->paths = g_hash_table_new(NULL, NULL);
		if (model->resolver && names_a_file(file->module->path))
			file->code = model->resolver->find_code(model->resolver, file->module);
	}
	if (offset >= file->code.size)
		return NULL;

	const struct call_path *path = g_hash_table_lookup(file->paths, GSIZE_TO_POINTER(offset));

	if (!path) {
		path = model_code_at(model, file->module, file->code.start + offset);
		g_hash_table_insert(file->paths, GSIZE_TO_POINTER(offset), (void *) path);
	}
	return path;
}

const struct call_path *perf_maps_code_at(struct perf_maps *maps, const struct process *process,
					  uint64_t address)
{
	struct model *model = maps->model;
	GArray *space = g_hash_table_lookup(maps->spaces, process);
	guint index = count_below(space, address);
	const struct mapping *mapping = index > 0 ? mapping_at(space, index - 1) : NULL;
	const struct call_path *path =
		mapping ? code_in(model, mapping->file, address - mapping->start) : NULL;
	struct symbol symbol = { 0 };

	if (path)
		return path;

	/* Elsewhere it is no code at all: without frame pointers, a chain goes astray. */
	bool may_be_code =
		!space || (mapping && strcmp(mapping->file->module->path, "//anon") == 0);
	bool listed = may_be_code && model->resolver &&
		      model->resolver->lookup(model->resolver, SYMBOL_FUNCTION, NULL, address,
					      address, &symbol);

	return path_named(model, listed ? symbol.name : "[unknown]");
}
