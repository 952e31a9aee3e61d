/* SPDX-License-Identifier: MIT */
/* Finds a module's ELF file and its separate debug file, on local disks only, and reads symbols. */
#include "cli/symbols/binary.h"

#include "cli/symbols/elf-file.h"
#include "cli/symbols/imports.h"
#include "cli/symbols/lines.h"
#include "cli/symbols/ranges.h"
#include "cli/util/error.h"
#include "lib/format/symtab.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

struct binary {
	Elf *elf;
	Elf *debug; /* or NULL */
	struct table *table;
	bool stripped, instrumented;
	struct lines *lines; /* read when the first function is found */
	bool has_ranges;
	GHashTable *inlined; /* inlined_key() -> struct table_entry; or NULL */
	GHashTable *stubs;   /* the addresses of those of indirect functions */
};

static bool has_build_id(Elf *elf, const char *build_id)
{
	g_autofree char *own = elf_file_build_id(elf);

	return g_strcmp0(own, build_id) == 0;
}

static uint32_t debuglink_crc(Elf *elf)
{
	size_t size = 0;
	const Bytef *bytes = (const Bytef *) elf_rawfile(elf, &size);

	return crc32_z(0, bytes, size);
}

static Elf *open_by_build_id(const char *build_id, const char *sysroot)
{
	const char *roots[] = { sysroot, "" };

	for (size_t i = 0; build_id && strlen(build_id) > 2 && i < G_N_ELEMENTS(roots); i++) {
		if (!roots[i])
			continue;

		g_autofree char *path = g_strdup_printf("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug",
							roots[i], build_id, build_id + 2);
		Elf *elf = elf_file_open(path);

		if (elf && has_build_id(elf, build_id))
			return elf;
		elf_end(elf);
	}
	return NULL;
}

/* PATH is where the binary was found, and TRACED_PATH where it was when it ran. */
static Elf *open_by_debuglink(Elf *elf, const char *path, const char *traced_path,
			      const char *sysroot)
{
	GElf_Word crc;
	const char *name = dwelf_elf_gnu_debuglink(elf, &crc);

	if (!name)
		return NULL;

	g_autofree char *real_path = realpath(path, NULL);
	g_autofree char *beside = g_path_get_dirname(real_path ? real_path : path);
	g_autofree char *hidden = g_build_filename(beside, ".debug", NULL);
	g_autofree char *traced = g_path_get_dirname(traced_path);
	g_autofree char *global =
		g_build_filename(sysroot ? sysroot : "", DEBUG_ROOT, traced, NULL);
	g_autofree char *build_id = elf_file_build_id(elf);
	const char *directories[] = { beside, hidden, global };

	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *candidate = g_build_filename(directories[i], name, NULL);
		Elf *debug = g_strcmp0(candidate, real_path) == 0 ? NULL : elf_file_open(candidate);

		if (debug &&
		    (build_id ? has_build_id(debug, build_id) : debuglink_crc(debug) == crc))
			return debug;
		elf_end(debug);
	}
	return NULL;
}

static GPtrArray *candidate_paths(const char *path, const char *sysroot)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *name = g_path_get_basename(path);

	if (sysroot) {
		g_ptr_array_add(paths, g_build_filename(sysroot, path, NULL));
		g_ptr_array_add(paths, g_build_filename(sysroot, name, NULL));
	}
	g_ptr_array_add(paths, g_strdup(path));
	return paths;
}

/* For a program that was rebuilt or upgraded while it runs, or that runs in a container. */
static Elf *open_through_process(const struct module *module, const GPtrArray *processes)
{
	for (guint i = 0; module->build_id && processes && i < processes->len; i++) {
		const struct process *process = processes->pdata[i];
		const char *places[][2] = { { "exe", "" }, { "root", module->path } };

		for (size_t j = 0; process->end_ns == TIME_UNKNOWN && j < G_N_ELEMENTS(places);
		     j++) {
			g_autofree char *path = g_strdup_printf(
				"/proc/%" PRId64 "/%s%s", process->pid, places[j][0], places[j][1]);
			Elf *elf = elf_file_open(path);

			if (elf && has_build_id(elf, module->build_id))
				return elf;
			elf_end(elf);
		}
	}
	return NULL;
}

static bool find_files(struct binary *binary, const struct module *module,
		       const struct file_search *search, GError **error)
{
	const char *sysroot = search->sysroot;
	g_autoptr(GPtrArray) paths = candidate_paths(module->path, sysroot);
	const char *path = NULL, *other_build = NULL;

	for (guint i = 0; !binary->elf && i < paths->len; i++) {
		path = paths->pdata[i];
		binary->elf =
			strcmp(path, VDSO_PATH) == 0 ? elf_file_open_vdso() : elf_file_open(path);
		if (binary->elf && module->build_id &&
		    !has_build_id(binary->elf, module->build_id)) {
			g_clear_pointer(&binary->elf, elf_end);
			other_build = other_build ? other_build : path;
		}
	}
	if (!binary->elf)
		binary->elf = open_through_process(module, search->processes);

	g_autofree char *own_id = binary->elf ? elf_file_build_id(binary->elf) : NULL;

	binary->debug = open_by_build_id(own_id ? own_id : module->build_id, sysroot);
	if (binary->elf && !binary->debug)
		binary->debug = open_by_debuglink(binary->elf, path, module->path, sysroot);
	if (binary->elf || binary->debug)
		return true;
	if (other_build)
		return fail(error, "%s is not the build that was traced (its build id is not %s)",
			    other_build, module->build_id);
	return fail(error, "%s is missing or not a readable ELF file", (char *) paths->pdata[0]);
}

/* ENTRY is that of an indirect function, and so has the address of its resolver. */
static void add_stub(struct binary *binary, struct table_entry entry)
{
	struct elf_image image = { 0 };

	image.bytes = elf_rawfile(binary->elf, &image.size);
	entry.start = symtab_stub_of(image, entry.start);
	entry.size = 0;
	if (!entry.start)
		return;
	table_add(binary->table, SYMBOL_FUNCTION, &entry);
	g_hash_table_add(binary->stubs, GSIZE_TO_POINTER(entry.start));
}

static void add_symbol(struct binary *binary, const GElf_Sym *symbol, const char *name, bool thumb)
{
	int type = GELF_ST_TYPE(symbol->st_info), binding = GELF_ST_BIND(symbol->st_info);
	bool function = type == STT_FUNC || type == STT_GNU_IFUNC;

	if (symbol->st_shndx == SHN_UNDEF && g_strcmp0(name, "__cyg_profile_func_enter") == 0)
		binary->instrumented = true;
	/*
	 * An undefined function with an address is kept. That is its PLT entry in a program that
	 * is not position-independent, and the address by which the whole process knows it.
	 */
	if (!name || !*name || symbol->st_value == 0 || (!function && type != STT_OBJECT))
		return;

	struct table_entry entry = {
		.start = symbol->st_value,
		.size = symbol->st_shndx == SHN_UNDEF ? 0 : symbol->st_size,
		.name = name,
		/* "raise" is global, and its alias "gsignal" weak. */
		.rank = 2 * table_rank(name, binding != STB_LOCAL) + (binding == STB_WEAK),
	};

	if (type == STT_GNU_IFUNC) {
		add_stub(binary, entry);
		/* The code at this address is the resolver, if that has a name. */
		entry.rank = UINT_MAX;
	}
	if (function && thumb && entry.start & 1) {
		entry.start--;
		entry.size = MAX(entry.size, 2);
	}
	table_add(binary->table, function ? SYMBOL_FUNCTION : SYMBOL_DATA, &entry);
}

/* False if the file has no section of this type. */
static bool add_symbols(struct binary *binary, Elf *elf, GElf_Word type)
{
	bool found = false;
	GElf_Ehdr file;

	if (!elf || !gelf_getehdr(elf, &file))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;

		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
			add_symbol(binary, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name),
				   file.e_machine == EM_ARM);
		found = true;
	}
	return found;
}

static void add_import(uint64_t slot, const char *name, void *table)
{
	table_add(table, SYMBOL_FUNCTION, &(struct table_entry){ .start = slot, .name = name });
}

struct binary *binary_open(const struct module *module, const struct file_search *search,
			   GError **error)
{
	struct binary *binary = g_new0(struct binary, 1);

	if (!find_files(binary, module, search ? search : &(struct file_search){ 0 }, error)) {
		binary_close(binary);
		return NULL;
	}
	binary->table = table_create();
	binary->stubs = g_hash_table_new(NULL, NULL);
	binary->stripped = !add_symbols(binary, binary->debug, SHT_SYMTAB) &&
			   !add_symbols(binary, binary->elf, SHT_SYMTAB);
	add_symbols(binary, binary->elf, SHT_DYNSYM);
	imports_walk(binary->elf, add_import, binary->table);
	return binary;
}

struct binary *binary_open_running(const struct module *module, int64_t pid)
{
	struct process process = { .pid = pid, .end_ns = TIME_UNKNOWN };
	g_autoptr(GPtrArray) processes = g_ptr_array_new();

	g_ptr_array_add(processes, &process);
	return binary_open(module, &(struct file_search){ .processes = processes }, NULL);
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	g_clear_pointer(&binary->inlined, g_hash_table_unref);
	g_clear_pointer(&binary->stubs, g_hash_table_unref);
	lines_close(binary->lines);
	table_destroy(binary->table);
	elf_end(binary->debug);
	elf_end(binary->elf);
	g_free(binary);
}

static struct lines *lines_of(struct binary *binary)
{
	if (!binary->lines)
		binary->lines = lines_open(binary->debug ? binary->debug : binary->elf);
	return binary->lines;
}

static const struct table_entry *find_inlined(struct binary *binary, uint64_t key)
{
	if (!binary->inlined)
		binary->inlined = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	uint64_t address = key / INLINED_LEVELS;
	const struct table_entry *function = table_find(binary->table, SYMBOL_FUNCTION, address);
	struct table_entry *known = g_hash_table_lookup(binary->inlined, GSIZE_TO_POINTER(key));
	struct table_entry entry = { .start = key };

	if (known || !function ||
	    !lines_find_inlined(lines_of(binary), function->start, address, key % INLINED_LEVELS,
				&entry))
		return known;
	known = g_memdup2(&entry, sizeof(entry));
	g_hash_table_insert(binary->inlined, GSIZE_TO_POINTER(key), known);
	return known;
}

/* A stub has no source line, but the clones that it leads to have. */
static uint64_t code_of(const struct binary *binary, const struct table_entry *entry)
{
	const GArray *functions = binary->table->entries[SYMBOL_FUNCTION];

	if (!g_hash_table_contains(binary->stubs, GSIZE_TO_POINTER(entry->start)))
		return entry->start;

	g_autofree char *clone = g_strconcat(entry->name, ".default", NULL);

	for (guint i = 0; i < functions->len; i++)
		if (g_str_has_prefix(g_array_index(functions, struct table_entry, i).name, clone))
			return g_array_index(functions, struct table_entry, i).start;
	return entry->start;
}

const struct table_entry *binary_find(struct binary *binary, enum symbol_kind kind,
				      uint64_t address)
{
	if (kind == SYMBOL_INLINED)
		return find_inlined(binary, address);
	if (kind == SYMBOL_UNNAMED && !binary->has_ranges) {
		ranges_add(binary->table, binary->elf);
		binary->has_ranges = true;
	}

	struct table_entry *entry = table_find(binary->table, kind, address);

	if (!entry || entry->file || kind != SYMBOL_FUNCTION)
		return entry;
	entry->file = lines_find(lines_of(binary), code_of(binary, entry), &entry->line);
	return entry;
}

const struct table *binary_table(struct binary *binary)
{
	table_sort(binary->table);
	return binary->table;
}

struct code_segment binary_code(const struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; binary->elf && gelf_getphdr(binary->elf, i, &segment); i++) {
		uint64_t lead = segment.p_vaddr % (uint64_t) sysconf(_SC_PAGESIZE);

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			return (struct code_segment){ segment.p_vaddr - lead,
						      segment.p_memsz + lead };
	}
	return (struct code_segment){ 0 };
}

Elf *binary_elf(const struct binary *binary)
{
	return binary->elf;
}

Elf *binary_debug_elf(const struct binary *binary)
{
	return binary->debug;
}

bool binary_is_stripped(const struct binary *binary)
{
	return binary->stripped;
}

bool binary_is_instrumented(const struct binary *binary)
{
	return binary->instrumented;
}
