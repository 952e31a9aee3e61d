/* SPDX-License-Identifier: MIT */
/* ELF objects as they lie in memory. */
#include "lib/preload/elf/elf.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* The place where the loader puts the address of SYMBOL for this object. */
static uintptr_t *import_slot(const struct elf_object *object, const char *symbol)
{
	static const int64_t tables[][2] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
	const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);

	for (size_t i = 0; symbols && names && i < ARRAY_SIZE(tables); i++) {
		const ElfW(Rela) *entries = dynamic_table(object, tables[i][0]);
		const uintptr_t *size = dynamic_entry(object, tables[i][1]);

		for (size_t n = 0; entries && size && n < *size / sizeof(*entries); n++) {
			size_t index = ELF64_R_SYM(entries[n].r_info);

			if (index && strcmp(names + symbols[index].st_name, symbol) == 0)
				return (uintptr_t *) (object->bias + entries[n].r_offset);
		}
	}
	return NULL;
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

void *elf_export(const struct elf_object *object, const char *symbol)
{
	const struct {
		uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
		uint64_t bloom[];
	} *table = dynamic_table(object, DT_GNU_HASH);
	const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);
	uint32_t hash = 5381;

	if (!table || !table->bucket_count || !symbols || !names)
		return NULL;
	for (const char *at = symbol; *at; at++)
		hash = hash * 33 + (unsigned char) *at;

	const uint32_t *buckets = (const uint32_t *) (table->bloom + table->bloom_words);
	const uint32_t *chain = buckets + table->bucket_count;

	for (uint32_t i = buckets[hash % table->bucket_count]; i && i >= table->first_symbol; i++) {
		if (symbols[i].st_shndx != SHN_UNDEF &&
		    strcmp(names + symbols[i].st_name, symbol) == 0)
			return (void *) (object->bias + symbols[i].st_value);
		if (chain[i - table->first_symbol] & 1)
			break;
	}
	return NULL;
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

/* Writes a word of the object's data, which the loader may have sealed after relocation. */
static void patch(const struct elf_object *object, uintptr_t *word, uintptr_t value)
{
	const ElfW(Phdr) *relro = find_segment(object, PT_GNU_RELRO);
	uintptr_t page_size = (uintptr_t) sysconf(_SC_PAGESIZE);
	uintptr_t page = (uintptr_t) word & -page_size;
	uintptr_t start = relro ? object->bias + relro->p_vaddr : 0;
	bool sealed = relro && page >= (start & -page_size) &&
		      page < ((start + relro->p_memsz) & -page_size);

	if (!word || mprotect((void *) page, page_size, PROT_READ | PROT_WRITE) != 0)
		return;
	STORE_RELEASE(*word, value);
	if (sealed)
		mprotect((void *) page, page_size, PROT_READ);
}

void elf_redirect(const struct elf_object *object, const char *symbol, void *replacement)
{
	patch(object, import_slot(object, symbol), (uintptr_t) replacement);
}

void elf_skip_destructors(const struct elf_object *object)
{
	patch(object, dynamic_entry(object, DT_FINI_ARRAYSZ), 0);
}
