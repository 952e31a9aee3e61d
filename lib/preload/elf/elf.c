/* SPDX-License-Identifier: MIT */
/* ELF objects as they lie in memory. */
#include "lib/preload/elf/elf.h"

#include "lib/preload/base/arch.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In a symbol's version: it is not the default one. */
#define VERSION_HIDDEN 0x8000

void elf_object_init(struct elf_object *object, const struct dl_phdr_info *info)
{
	*object = (struct elf_object){
		.name = info->dlpi_name ? info->dlpi_name : "",
		.bias = info->dlpi_addr,
		.segments = info->dlpi_phdr,
		.segment_count = info->dlpi_phnum,
		.extent = elf_extent(info),
	};
}

struct search {
	uintptr_t address;
	struct elf_object *object;
};

static int holds_address(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;

	(void) size;
	elf_object_init(search->object, info);
	return range_holds(search->object->extent, search->address);
}

bool elf_find(uintptr_t address, struct elf_object *object)
{
	return dl_iterate_phdr(holds_address, &(struct search){ address, object });
}

bool elf_at(uintptr_t address, struct elf_object *object)
{
	struct dl_find_object found;

	if (_dl_find_object((void *) address, &found) != 0)
		return false;

	const struct link_map *map = found.dlfo_link_map;
	/* Where an executable's segments lie apart, only the one with the address is found. */
	const ElfW(Ehdr) *file = found.dlfo_map_start;
	struct dl_phdr_info info;

	info.dlpi_addr = map->l_addr;
	info.dlpi_name = map->l_name;
	if (!*map->l_name) {
		info.dlpi_phdr = (const void *) __getauxval(AT_PHDR);
		info.dlpi_phnum = (ElfW(Half)) __getauxval(AT_PHNUM);
	} else if (file->e_ident[EI_MAG0] == ELFMAG0 && file->e_ident[EI_MAG1] == ELFMAG1) {
		info.dlpi_phdr = (const void *) ((const char *) file + file->e_phoff);
		info.dlpi_phnum = file->e_phnum;
	} else {
		return false;
	}
	elf_object_init(object, &info);
	return true;
}

static size_t align_up(size_t size, size_t alignment)
{
	return (size + alignment - 1) & ~(alignment - 1);
}

static bool note_build_id(const uint8_t *at, const uint8_t *end, size_t alignment, char *hex)
{
	while (end - at >= (ptrdiff_t) sizeof(ElfW(Nhdr))) {
		const ElfW(Nhdr) *note = (const void *) at;
		const uint8_t *id = at + align_up(sizeof(*note) + note->n_namesz, alignment);

		if (id + note->n_descsz > end)
			break;
		at = id + align_up(note->n_descsz, alignment);
		if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0 ||
		    note->n_descsz > FACTS_BUILD_ID_MAX)
			continue;
		for (size_t i = 0; i < note->n_descsz; i++) {
			*hex++ = "0123456789abcdef"[id[i] >> 4];
			*hex++ = "0123456789abcdef"[id[i] & 15];
		}
		*hex = '\0';
		return true;
	}
	return false;
}

void elf_build_id(const struct elf_object *object, char hex[2 * FACTS_BUILD_ID_MAX + 1])
{
	hex[0] = '\0';
	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];
		const uint8_t *notes = (const uint8_t *) (object->bias + segment->p_vaddr);

		if (segment->p_type == PT_NOTE && note_build_id(notes, notes + segment->p_memsz,
								segment->p_align == 8 ? 8 : 4, hex))
			return;
	}
}

static const ElfW(Phdr) * find_segment(const struct elf_object *object, uint32_t type)
{
	for (size_t i = 0; i < object->segment_count; i++)
		if (object->segments[i].p_type == type)
			return &object->segments[i];
	return NULL;
}

static uintptr_t *dynamic_entry(const struct elf_object *object, int64_t tag)
{
	const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC);

	if (!segment)
		return NULL;
	for (ElfW(Dyn) *entry = (void *) (object->bias + segment->p_vaddr); entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return &entry->d_un.d_ptr;
	return NULL;
}

static const void *dynamic_table(const struct elf_object *object, int64_t tag)
{
	const uintptr_t *entry = dynamic_entry(object, tag);

	if (!entry)
		return NULL;
	/* The loader adds the bias in place, except where the section is read-only. */
	return (const void *) (range_holds(object->extent, *entry) ? *entry
								   : object->bias + *entry);
}

/* The first namespace, if it leads to others; else NULL. */
static const struct r_debug_extended *namespaces(const struct elf_object *executable)
{
	const uintptr_t *entry = dynamic_entry(executable, DT_DEBUG);
	const struct r_debug_extended *space = entry ? (const void *) *entry : NULL;

	return space && space->base.r_version >= 2 ? space : NULL;
}

bool elf_has_other_namespaces(const struct elf_object *executable)
{
	return namespaces(executable);
}

void elf_walk_other_namespaces(const struct elf_object *executable,
			       void (*visit)(const struct elf_object *object, void *data),
			       void *data)
{
	const struct r_debug_extended *space = namespaces(executable);
	struct elf_object object;

	while (space && (space = LOAD_ACQUIRE(space->r_next)))
		for (const struct link_map *map = space->base.r_map; map; map = map->l_next)
			if (elf_at((uintptr_t) map->l_ld, &object))
				visit(&object, data);
}

size_t elf_constructor_count(const struct elf_object *object)
{
	const uintptr_t *size = dynamic_entry(object, DT_INIT_ARRAYSZ);

	return size ? *size / sizeof(void *) : 0;
}

bool elf_calls(const struct elf_object *object, uintptr_t function)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];
		uintptr_t start = object->bias + segment->p_vaddr;

		if (segment->p_type != PT_LOAD || (~segment->p_flags & (PF_R | PF_X)))
			continue;
		for (size_t at = 0; at + CALL_SIZE <= segment->p_filesz;
		     at += INSTRUCTION_ALIGNMENT)
			if (direct_call_target(start + at) == function)
				return true;
	}
	return false;
}

/* Stops at the first import for which WANTED is true, and returns its slot. */
static ALWAYS_INLINE uintptr_t *
find_import(const struct elf_object *object,
	    bool (*wanted)(const char *symbol, uintptr_t *slot, const void *data), const void *data)
{
	static const int64_t tables[][2] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
	const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);

	for (size_t i = 0; symbols && names && i < ARRAY_SIZE(tables); i++) {
		const ElfW(Rela) *entries = dynamic_table(object, tables[i][0]);
		const uintptr_t *size = dynamic_entry(object, tables[i][1]);

		for (size_t n = 0; entries && size && n < *size / sizeof(*entries); n++) {
			size_t index = ELF64_R_SYM(entries[n].r_info);
			uintptr_t *slot = (uintptr_t *) (object->bias + entries[n].r_offset);

			if (index && wanted(names + symbols[index].st_name, slot, data))
				return slot;
		}
	}
	return NULL;
}

static bool has_name(const char *symbol, uintptr_t *slot, const void *name)
{
	(void) slot;
	return elf_same_name(symbol, name);
}

static uintptr_t *import_slot(const struct elf_object *object, const char *symbol)
{
	return find_import(object, has_name, symbol);
}

struct walk {
	const struct elf_object *object;
	void (*visit)(const struct elf_object *object, const char *symbol, uintptr_t *slot);
};

static bool visit_import(const char *symbol, uintptr_t *slot, const void *data)
{
	const struct walk *walk = data;

	walk->visit(walk->object, symbol, slot);
	return false;
}

void elf_walk_imports(const struct elf_object *object,
		      void (*visit)(const struct elf_object *object, const char *symbol,
				    uintptr_t *slot))
{
	find_import(object, visit_import, &(struct walk){ object, visit });
}

bool elf_imports(const struct elf_object *object, const char *symbol)
{
	return import_slot(object, symbol);
}

uintptr_t elf_binding(const struct elf_object *object, const char *symbol)
{
	const uintptr_t *slot = import_slot(object, symbol);

	return slot ? LOAD(*slot) : 0;
}

/* The first definition, in any version, that comes after AFTER; which may be NULL. */
static ElfW(Sym) * next_definition(const struct elf_object *object, const char *symbol,
				   const ElfW(Sym) * after)
{
	const struct {
		uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
		uint64_t bloom[];
	} *table = dynamic_table(object, DT_GNU_HASH);
	ElfW(Sym) *symbols = (ElfW(Sym) *) dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);
	uint32_t hash = 5381;

	if (!table || !table->bucket_count || !symbols || !names)
		return NULL;
	for (const char *at = symbol; *at; at++)
		hash = hash * 33 + (unsigned char) *at;

	const uint32_t *buckets = (const uint32_t *) (table->bloom + table->bloom_words);
	const uint32_t *chain = buckets + table->bucket_count;

	for (uint32_t i = buckets[hash % table->bucket_count]; i && i >= table->first_symbol; i++) {
		if ((!after || &symbols[i] > after) && symbols[i].st_shndx != SHN_UNDEF &&
		    elf_same_name(names + symbols[i].st_name, symbol))
			return &symbols[i];
		if (chain[i - table->first_symbol] & 1)
			break;
	}
	return NULL;
}

const ElfW(Sym) * elf_symbol(const struct elf_object *object, const char *symbol)
{
	const ElfW(Sym) *found = next_definition(object, symbol, NULL);
	const ElfW(Sym) *symbols = found ? dynamic_table(object, DT_SYMTAB) : NULL;
	const ElfW(Versym) *versions = found ? dynamic_table(object, DT_VERSYM) : NULL;

	while (found && versions && versions[found - symbols] & VERSION_HIDDEN)
		found = next_definition(object, symbol, found);
	return found;
}

void *elf_export(const struct elf_object *object, const char *symbol)
{
	const ElfW(Sym) *found = elf_symbol(object, symbol);

	return found ? (void *) (object->bias + found->st_value) : NULL;
}

struct export_search {
	const char *symbol;
	void *found;
};

static int exports_symbol(struct dl_phdr_info *info, size_t size, void *data)
{
	struct export_search *search = data;
	struct elf_object object;

	(void) size;
	elf_object_init(&object, info);
	if (!is_own_code(object.extent.low))
		search->found = elf_export(&object, search->symbol);
	return search->found != NULL;
}

void *elf_first_export(const char *symbol)
{
	struct export_search search = { symbol, NULL };

	dl_iterate_phdr(exports_symbol, &search);
	return search.found;
}

/* As the loader has left that page. */
static int protection_of(const struct elf_object *object, uintptr_t address, uintptr_t page_size)
{
	int protection = PROT_READ;

	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];
		uintptr_t start = object->bias + segment->p_vaddr, end = start + segment->p_memsz;

		if (segment->p_type == PT_GNU_RELRO && address >= (start & -page_size) &&
		    address < (end & -page_size))
			return PROT_READ;
		if (segment->p_type == PT_LOAD && address >= start && address < end)
			protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
				      (segment->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return protection;
}

void elf_write(const struct elf_object *object, uintptr_t *word, uintptr_t value)
{
	uintptr_t page_size = __getauxval(AT_PAGESZ);
	long page = (long) ((uintptr_t) word & -page_size);
	int protection = protection_of(object, (uintptr_t) word, page_size);
	bool sealed = !(protection & PROT_WRITE);

	if (!word || *word == value ||
	    (sealed &&
	     raw_syscall(SYS_mprotect, page, (long) page_size, protection | PROT_WRITE, 0) != 0))
		return;
	STORE_RELEASE(*word, value);
	if (sealed)
		raw_syscall(SYS_mprotect, page, (long) page_size, protection, 0);
}

void elf_replace_export(const struct elf_object *object, const char *symbol, void *replacement)
{
	for (ElfW(Sym) *found = NULL; (found = next_definition(object, symbol, found));)
		elf_write(object, &found->st_value, (uintptr_t) replacement - object->bias);
}

void elf_redirect(const struct elf_object *object, const char *symbol, void *replacement)
{
	elf_write(object, import_slot(object, symbol), (uintptr_t) replacement);
}

void elf_skip_destructors(const struct elf_object *object)
{
	elf_write(object, dynamic_entry(object, DT_FINI_ARRAYSZ), 0);
}
