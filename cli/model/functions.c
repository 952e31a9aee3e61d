/* SPDX-License-Identifier: MIT */
/* From an address in a process to one shared function object, and paths made of those. */
#include "cli/model/internal.h"

#include <inttypes.h>
#include <string.h>

struct mapping {
	uint64_t start, size, bias;
	const struct module *module;
};

/* The strings in these keys are interned, so their addresses stand for them. */

static guint module_hash(const void *key)
{
	return g_direct_hash(((const struct module *) key)->path);
}

static gboolean module_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct module)) == 0;
}

static guint function_hash(const void *key)
{
	const struct function *function = key;

	return g_direct_hash(function->name) ^ (guint) function->address;
}

static gboolean function_equal(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->name == b->name && a->module == b->module && a->address == b->address &&
	       a->file == b->file && a->line == b->line;
}

static guint path_hash(const void *key)
{
	const struct call_path *path = key;
	guint hash = 0;

	for (uint32_t i = 0; i < path->depth; i++)
		hash = hash * 31 + path->functions[i]->id + 1;
	return hash;
}

static gboolean path_equal(const void *left, const void *right)
{
	const struct call_path *a = left, *b = right;

	return a->depth == b->depth &&
	       memcmp(a->functions, b->functions, a->depth * sizeof(a->functions[0])) == 0;
}

static void carried_destroy(void *data)
{
	struct carried_symbols *carried = data;

	g_string_free(carried->lines, TRUE);
	g_free(carried);
}

void functions_init(struct model *model)
{
	model->functions = g_ptr_array_new_with_free_func(g_free);
	model->modules = g_ptr_array_new_with_free_func(g_free);
	model->function_set = g_hash_table_new(function_hash, function_equal);
	model->module_set = g_hash_table_new(module_hash, module_equal);
	model->path_set = g_hash_table_new_full(path_hash, path_equal, g_free, NULL);
	model->carried_set =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, carried_destroy, NULL);
}

void functions_deinit(struct model *model)
{
	g_hash_table_unref(model->carried_set);
	g_hash_table_unref(model->path_set);
	g_hash_table_unref(model->module_set);
	g_hash_table_unref(model->function_set);
	g_ptr_array_unref(model->modules);
	g_ptr_array_unref(model->functions);
}

struct address_space *address_space_create(void)
{
	struct address_space *space = g_new0(struct address_space, 1);

	space->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	space->functions = g_hash_table_new(NULL, NULL);
	space->stacks = g_ptr_array_new();
	return space;
}

void address_space_destroy(struct address_space *space)
{
	g_array_unref(space->mappings);
	g_hash_table_unref(space->functions);
	g_ptr_array_unref(space->stacks);
	g_free(space);
}

static const struct mapping *find_mapping(const struct process *process, uint64_t address)
{
	GArray *mappings = process->space->mappings;

	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);

		if (address - mapping->start < mapping->size)
			return mapping;
	}
	return NULL;
}

static void mappings_changed(struct process *process)
{
	g_hash_table_remove_all(process->space->functions);
	process->map_version++;
}

static void unmap_range(struct process *process, uint64_t start, uint64_t size)
{
	GArray *mappings = process->space->mappings;

	for (guint i = mappings->len; i-- > 0;) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);

		if (start - mapping->start < mapping->size || mapping->start - start < size)
			g_array_remove_index_fast(mappings, i);
	}
	mappings_changed(process);
}

const struct module *model_module(struct model *model, const struct module *described)
{
	struct module key = { model_intern(model, described->path),
			      model_intern(model, described->build_id), described->carried };
	struct module *module = g_hash_table_lookup(model->module_set, &key);

	if (!module) {
		module = g_memdup2(&key, sizeof(key));
		g_hash_table_add(model->module_set, module);
		g_ptr_array_add(model->modules, module);
	}
	return module;
}

struct carried_symbols *model_carried_symbols(struct model *model, uint64_t id)
{
	struct carried_symbols *carried = g_hash_table_lookup(model->carried_set, &id);

	if (!carried && id) {
		carried = g_new(struct carried_symbols, 1);
		*carried = (struct carried_symbols){ .id = id, .lines = g_string_new(NULL) };
		g_hash_table_add(model->carried_set, carried);
	}
	return carried;
}

void model_map(struct model *model, struct process *process, uint64_t start, uint64_t size,
	       uint64_t bias, const struct module *described)
{
	const struct mapping *known = find_mapping(process, start);
	struct mapping mapping = { start, size, bias, model_module(model, described) };

	if (known && memcmp(known, &mapping, sizeof(mapping)) == 0)
		return;
	unmap_range(process, start, size);
	g_array_append_val(process->space->mappings, mapping);
}

void model_unmap(struct process *process, uint64_t start)
{
	unmap_range(process, start, 1);
}

void model_unmap_all(struct process *process)
{
	unmap_range(process, 0, UINT64_MAX);
}

void model_inherit_mappings(struct process *child, const struct process *parent)
{
	if (child == parent)
		return;
	g_array_unref(child->space->mappings);
	child->space->mappings = g_array_copy(parent->space->mappings);
	mappings_changed(child);
}

static const struct function *intern_function(struct model *model, const struct function *key)
{
	struct function *function = g_hash_table_lookup(model->function_set, key);

	if (!function) {
		function = g_memdup2(key, sizeof(*key));
		function->id = model->functions->len;
		g_hash_table_add(model->function_set, function);
		g_ptr_array_add(model->functions, function);
	}
	return function;
}

const struct function *model_function_named(struct model *model, const char *name, const char *file,
					    unsigned int line)
{
	struct function key = { .name = model_intern(model, name),
				.file = model_intern(model, file),
				.line = line };

	return intern_function(model, &key);
}

bool functions_find_symbol(struct model *model, enum symbol_kind kind, const struct module *module,
			   uint64_t file_address, uint64_t process_address, struct symbol *symbol)
{
	*symbol = (struct symbol){ 0 };
	return model->resolver && model->resolver->lookup(model->resolver, kind, module,
							  file_address, process_address, symbol);
}

const struct function *functions_intern_symbol(struct model *model, const struct module *module,
					       uint64_t start, const struct symbol *symbol)
{
	struct function key = { .name = model_intern(model, symbol->name),
				.symbol = model_intern(model, symbol->linkage_name),
				.file = model_intern(model, symbol->file),
				.line = symbol->line,
				.module = module,
				.address = start };

	return intern_function(model, &key);
}

const struct function *functions_resolve(struct model *model, const struct module *module,
					 uint64_t file_address, uint64_t process_address)
{
	g_autofree char *place = NULL;
	struct symbol symbol;

	if (functions_find_symbol(model, SYMBOL_FUNCTION, module, file_address, process_address,
				  &symbol))
		return functions_intern_symbol(model, module, file_address - symbol.offset,
					       &symbol);
	if (module) {
		g_autofree char *file = g_path_get_basename(module->path);

		place = g_strdup_printf("%s+0x%" PRIx64, file, file_address);
	} else {
		place = g_strdup_printf("0x%" PRIx64, process_address);
	}
	return functions_intern_symbol(model, module, file_address,
				       &(struct symbol){ .name = place });
}

static const struct function *resolve_function(struct model *model, struct process *process,
					       uint64_t address)
{
	const struct mapping *mapping = find_mapping(process, address);

	return functions_resolve(model, mapping ? mapping->module : NULL,
				 address - (mapping ? mapping->bias : 0), address);
}

const struct function *model_function_at(struct model *model, struct process *process,
					 uint64_t address)
{
	GHashTable *known = process->space->functions;
	const struct function *function = g_hash_table_lookup(known, GSIZE_TO_POINTER(address));

	if (!function) {
		function = address ? resolve_function(model, process, address)
				   : model_function_named(model, "??", NULL, 0);
		g_hash_table_insert(known, GSIZE_TO_POINTER(address), (void *) function);
	}
	return function;
}

const char *model_data_name(struct model *model, struct process *process, uint64_t address)
{
	const struct mapping *mapping = find_mapping(process, address);
	struct symbol symbol;

	if (!mapping || !functions_find_symbol(model, SYMBOL_DATA, mapping->module,
					       address - mapping->bias, address, &symbol))
		return NULL;
	if (symbol.offset == 0)
		return model_intern(model, symbol.name);

	g_autofree char *name = g_strdup_printf("%s+0x%" PRIx64, symbol.name, symbol.offset);

	return model_intern(model, name);
}

const struct call_path *model_path(struct model *model, const struct function *const *functions,
				   uint32_t depth)
{
	struct call_path *path = g_malloc(sizeof(*path) + depth * sizeof(path->functions[0]));

	path->depth = depth;
	for (uint32_t i = 0; i < depth; i++)
		path->functions[i] = functions[i];

	const struct call_path *known = g_hash_table_lookup(model->path_set, path);

	if (known) {
		g_free(path);
		return known;
	}
	g_hash_table_add(model->path_set, path);
	return path;
}

const struct call_path *model_path_at(struct model *model, struct process *process,
				      const uint64_t *addresses, uint32_t depth)
{
	g_autofree const struct function **functions = g_new(const struct function *, depth);

	for (uint32_t i = 0; i < depth; i++)
		functions[i] = model_function_at(model, process, addresses[i]);
	return model_path(model, functions, depth);
}
