/* SPDX-License-Identifier: MIT */
/* Follows the executable mappings of processes, and opens the very files that they have mapped. */
#include "cli/session/sample/code.h"

#include "cli/ctf/sample-events.h"
#include "cli/os/process.h"
#include "cli/symbols/elf-file.h"
#include "cli/symbols/generated.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"

struct code_store {
	GHashTable *by_identity;
	GPtrArray *files, *numbered;
};

static void file_destroy(void *data)
{
	struct code_file *file = data;

	rules_close(file->rules);
	elf_end(file->elf);
	g_free(file->path);
	g_free(file->build_id);
	g_free(file);
}

struct code_store *code_store_create(void)
{
	struct code_store *store = g_new0(struct code_store, 1);

	store->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	store->files = g_ptr_array_new_with_free_func(file_destroy);
	store->numbered = g_ptr_array_new();
	return store;
}

void code_store_destroy(struct code_store *store)
{
	g_hash_table_unref(store->by_identity);
	g_ptr_array_unref(store->numbered);
	g_ptr_array_unref(store->files);
	g_free(store);
}

uint32_t code_file_id(struct code_store *store, struct code_file *file)
{
	if (file && !file->id && store->numbered->len + 1 < SAMPLE_MAX_MODULES) {
		g_ptr_array_add(store->numbered, file);
		file->id = store->numbered->len;
	}
	return file ? file->id : 0;
}

const GPtrArray *code_store_numbered(const struct code_store *store)
{
	return store->numbered;
}

/* Takes PATH, and ELF, which may be NULL. */
static struct code_file *add_file(struct code_store *store, char *path, Elf *elf)
{
	struct code_file *file = g_new0(struct code_file, 1);
	GElf_Ehdr header;

	file->path = path;
	file->elf = elf;
	if (elf) {
		file->build_id = elf_file_build_id(elf);
		file->rules = rules_open(elf);
		file->entry = gelf_getehdr(elf, &header) ? header.e_entry : 0;
	}
	g_ptr_array_add(store->files, file);
	return file;
}

/*
 * Where the mapped file can be opened, or NULL. The process may be in a container, and the file may
 * have been replaced. Overlay file systems change the device, and the upper half of the inode.
 */
static char *locate(pid_t pid, const struct mapped_range *range, struct stat *status)
{
	char *places[] = {
		g_strdup_printf("/proc/%d/root%s", pid, range->path),
		g_strdup(range->path),
		g_strdup_printf("/proc/%d/exe", pid),
		g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, range->start,
				range->start + range->size),
	};
	char *found = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		if (!found && stat(places[i], status) == 0 &&
		    (uint32_t) status->st_ino == (uint32_t) range->inode)
			found = g_steal_pointer(&places[i]);
		g_free(places[i]);
	}
	return found;
}

static struct code_file *open_file(struct code_store *store, const char *path, const char *place)
{
	size_t length = strlen(path) - (g_str_has_suffix(path, DELETED) ? strlen(DELETED) : 0);
	struct code_file *file =
		add_file(store, g_strndup(path, length), place ? elf_file_open(place) : NULL);

	/* Nothing would keep a reader from taking names from the file that has its place now. */
	if (!file->build_id && (!place || path[length])) {
		g_free(file->path);
		file->path = g_strdup_printf("%.*s" DELETED, (int) length, path);
	}
	return file;
}

static struct code_file *vdso_file(struct code_store *store)
{
	struct code_file *file = g_hash_table_lookup(store->by_identity, VDSO_PATH);

	if (!file) {
		file = add_file(store, g_strdup(VDSO_PATH), elf_file_open_vdso());
		g_hash_table_insert(store->by_identity, g_strdup(VDSO_PATH), file);
	}
	return file;
}

/* NULL for generated code. Compilers at run time also map theirs from files in memory. */
static struct code_file *file_of(const struct code_space *space, const struct mapped_range *range)
{
	/* A 32-bit process has another vDSO than ours. */
	if (strcmp(range->path, VDSO_PATH) == 0 && range->start > UINT32_MAX)
		return vdso_file(space->store);
	if (range->path[0] != '/' || range->path[1] == '/')
		return NULL;

	struct stat status;
	g_autofree char *place = locate(space->pid, range, &status);
	g_autofree char *identity =
		place ? g_strdup_printf("%jx %jx %jx.%lx %s", (uintmax_t) status.st_dev,
					(uintmax_t) status.st_ino, (uintmax_t) status.st_mtime,
					status.st_mtim.tv_nsec, range->path)
		      : g_strdup(range->path);
	struct code_file *file = g_hash_table_lookup(space->store->by_identity, identity);

	if (!file) {
		file = open_file(space->store, range->path, place);
		g_hash_table_insert(space->store->by_identity, g_steal_pointer(&identity), file);
	}
	if (!file->elf &&
	    (g_str_has_prefix(range->path, "/memfd:") || g_str_has_prefix(range->path, "/dev/") ||
	     g_str_has_prefix(range->path, "/anon_hugepage")))
		return NULL;
	return file;
}

/* Segments can share a page of the file, so an executable one is preferred. */
static uint64_t bias_of(const struct code_file *file, const struct mapped_range *range)
{
	uint64_t page = sysconf(_SC_PAGESIZE), address = range->offset;
	GElf_Phdr segment;

	for (int i = 0; file->elf && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || range->offset < segment.p_offset / page * page ||
		    range->offset >= segment.p_offset + segment.p_filesz)
			continue;
		address = segment.p_vaddr - segment.p_offset + range->offset;
		if (segment.p_flags & PF_X)
			break;
	}
	return range->start - address;
}

void code_space_init(struct code_space *space, struct code_store *store, pid_t pid,
		     const struct code_space *parent)
{
	*space = (struct code_space){
		.store = store,
		.pid = pid,
		.mappings = parent ? g_array_copy(parent->mappings)
				   : g_array_new(FALSE, FALSE, sizeof(struct code_mapping)),
		.program = parent ? parent->program : NULL,
	};
}

void code_space_deinit(struct code_space *space)
{
	g_clear_pointer(&space->mappings, g_array_unref);
}

static struct code_mapping *mapping_at(const struct code_space *space, guint index)
{
	return &g_array_index(space->mappings, struct code_mapping, index);
}

/* The index of the first mapping that ends above ADDRESS. */
static guint first_above(const struct code_space *space, uint64_t address)
{
	guint low = 0, high = space->mappings->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (mapping_at(space, middle)->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct code_mapping *code_space_find(const struct code_space *space, uint64_t address)
{
	guint index = first_above(space, address);

	return index < space->mappings->len && mapping_at(space, index)->start <= address
		       ? mapping_at(space, index)
		       : NULL;
}

static void split_at(struct code_space *space, uint64_t address)
{
	guint index = first_above(space, address);

	if (index == space->mappings->len || mapping_at(space, index)->start >= address)
		return;

	struct code_mapping lower = *mapping_at(space, index);

	lower.end = mapping_at(space, index)->start = address;
	g_array_insert_val(space->mappings, index, lower);
}

void code_space_map(struct code_space *space, const struct mapped_range *range)
{
	struct code_mapping mapping = { .start = range->start,
					.end = range->start + range->size,
					.file = file_of(space, range) };

	if (mapping.end <= mapping.start)
		return;
	if (mapping.file)
		mapping.bias = bias_of(mapping.file, range);
	if (!space->program)
		space->program = mapping.file;
	split_at(space, mapping.start);
	split_at(space, mapping.end);

	guint first = first_above(space, mapping.start);

	g_array_remove_range(space->mappings, first, first_above(space, mapping.end) - first);
	g_array_insert_val(space->mappings, first, mapping);
}

void code_space_load(struct code_space *space)
{
	size_t length;
	g_autofree char *maps = process_read_file(space->pid, "maps", &length);
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", space->pid);
	g_autofree char *program = g_file_read_link(link, NULL);

	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		struct mapped_range range;
		uint64_t end;
		char rights[5];
		int path_at = 0;

		/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &range.start, &end, rights, &range.offset, &range.inode, &path_at) < 5 ||
		    rights[2] != 'x')
			continue;
		range.size = end - range.start;
		range.path = line + path_at;
		if (g_strcmp0(range.path, program) == 0)
			space->program = NULL;
		code_space_map(space, &range);
	}
}

struct code_file *code_space_generated(struct code_space *space)
{
	if (!space->generated) {
		space->generated = add_file(space->store, generated_map_path(space->pid), NULL);
		space->generated->build_id = generated_map_id(space->pid);
	}
	return space->generated;
}
