// SPDX-License-Identifier: MIT
/* Reads an ELF file for planning. */
#include "cli/patch/image.h"

#include "cli/symbols/imports.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

enum {
	DWARF_RBP = 6,
	DWARF_RSP = 7,
	DWARF_RIP = 16,
};

static int compare_addresses(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *) left, b = *(const uint64_t *) right;

	return (a > b) - (a < b);
}

static int compare_functions(const void *left, const void *right)
{
	const struct image_function *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->rank != b->rank ? (int) a->rank - (int) b->rank : strcmp(a->name, b->name);
}

static void add_start(struct image *image, uint64_t address)
{
	g_array_append_val(image->starts, address);
}

/* The linker's index of .eh_frame: twelve bytes, then the start and the entry of each function. */
static void add_unwind_starts(struct image *image, const struct image_section *index)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	int32_t offset;

	for (uint64_t at = 12; at + 8 <= index->size && !memcmp(index->bytes, usual, sizeof(usual));
	     at += 8) {
		memcpy(&offset, index->bytes + at, sizeof(offset));
		add_start(image, index->address + offset);
	}
}

static void add_section(struct image *image, Elf_Scn *scn, const GElf_Shdr *header,
			const char *name, bool is_relocated)
{
	Elf_Data *data = header->sh_flags & SHF_ALLOC ? elf_rawdata(scn, NULL) : NULL;

	if (!data || !data->d_buf)
		return;

	struct image_section section = {
		.address = header->sh_addr,
		.size = data->d_size,
		.bytes = data->d_buf,
		.is_code = header->sh_flags & SHF_EXECINSTR,
		.has_pointers = header->sh_flags & SHF_WRITE || header->sh_type == SHT_RELA ||
				(!is_relocated && header->sh_type == SHT_PROGBITS),
	};

	g_array_append_val(image->sections, section);
	if (section.is_code) {
		image->code_low = MIN(image->code_low, section.address);
		image->code_high = MAX(image->code_high, section.address + section.size);
		add_start(image, section.address);
		add_start(image, section.address + section.size);
	} else if (g_strcmp0(name, ".eh_frame_hdr") == 0) {
		add_unwind_starts(image, &section);
	} else if (g_strcmp0(name, ".note.go.buildid") == 0) {
		image->objection = "it is written in Go, whose run-time reads return addresses";
	}
}

static void note_runtime(struct image *image, const char *symbol)
{
	if (strcmp(symbol, "caml_frametable") == 0)
		image->objection = "it is written in OCaml, whose run-time reads return addresses";
	if (strcmp(symbol, "__libunwind_Unwind_RaiseException") == 0)
		image->objection =
			"it has libunwind's exceptions, which cannot pass a patched call";
	/* The library's own calls of libc pass through a sanitizer. */
	if (strcmp(symbol, "__sanitizer_set_report_path") == 0)
		image->objection = "a sanitizer's run-time is linked into it; try -shared-libsan";
}

static void add_functions(struct image *image, Elf *elf, Elf_Scn *scn, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(scn, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
		const struct image_section *section = image_section_at(image, symbol.st_value);

		if (!name || !*name || symbol.st_shndx == SHN_UNDEF)
			continue;
		note_runtime(image, name);
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !section || !section->is_code)
			continue;

		struct image_function function = {
			.address = symbol.st_value,
			.size = MIN(symbol.st_size,
				    section->address + section->size - symbol.st_value),
			.name = name,
			.rank = table_rank(name, GELF_ST_BIND(symbol.st_info) != STB_LOCAL),
			.is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
		};

		g_array_append_val(image->functions, function);
		add_start(image, function.address);
	}
}

static void read_functions(struct image *image, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; elf && (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_functions(image, elf, scn, &header);
}

static void add_import(uint64_t slot, const char *name, void *imports)
{
	g_hash_table_insert(imports, GSIZE_TO_POINTER(slot), (char *) name);
}

static bool read_file(struct image *image, Elf *elf, GError **error)
{
	GElf_Ehdr file;
	GElf_Shdr header;
	size_t names;

	if (!elf || !gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names) != 0)
		return fail(error, "its file is missing or damaged");
	if (file.e_machine != EM_X86_64 || file.e_ident[EI_CLASS] != ELFCLASS64)
		return fail(error, "patching works on x86-64 only");
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, &header))
			add_section(image, scn, &header, elf_strptr(elf, names, header.sh_name),
				    file.e_type == ET_DYN);
	if (image->code_high <= image->code_low)
		return fail(error, "its file has no section of code");
	if (image->code_high - image->code_low > G_MAXINT32)
		return fail(error, "its code spans more than 2 GiB");
	read_functions(image, elf);
	read_functions(image, binary_debug_elf(image->binary));
	g_array_sort(image->functions, compare_functions);
	g_array_sort(image->starts, compare_addresses);
	imports_walk(elf, add_import, image->imports);
	image->cfi = dwarf_getcfi_elf(elf);
	return true;
}

struct image *image_open(const char *path, const char *build_id, GError **error)
{
	g_autoptr(Image) image = g_new(struct image, 1);

	*image = (struct image){
		.binary = binary_open(&(struct module){ .path = path, .build_id = build_id }, NULL,
				      error),
		.sections = g_array_new(FALSE, FALSE, sizeof(struct image_section)),
		.functions = g_array_new(FALSE, FALSE, sizeof(struct image_function)),
		.starts = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
		.imports = g_hash_table_new(NULL, NULL),
		.code_low = UINT64_MAX,
	};
	if (!image->binary || !read_file(image, binary_elf(image->binary), error))
		return NULL;
	return g_steal_pointer(&image);
}

void image_close(struct image *image)
{
	if (image->cfi)
		dwarf_cfi_end(image->cfi);
	g_hash_table_unref(image->imports);
	g_array_unref(image->starts);
	g_array_unref(image->functions);
	g_array_unref(image->sections);
	binary_close(image->binary);
	g_free(image);
}

const struct image_section *image_section_at(const struct image *image, uint64_t address)
{
	for (guint i = 0; i < image->sections->len; i++) {
		const struct image_section *section =
			&g_array_index(image->sections, struct image_section, i);

		if (address - section->address < section->size)
			return section;
	}
	return NULL;
}

/* How many elements, each of which begins with an address, have one below LIMIT. */
static guint count_below(GArray *array, uint64_t limit)
{
	size_t size = g_array_get_element_size(array);
	guint low = 0, high = array->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (compare_addresses(array->data + middle * size, &limit) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct image_function *image_function_at(const struct image *image, uint64_t start)
{
	const struct image_function *functions = (struct image_function *) image->functions->data;
	guint index = count_below(image->functions, start);

	return index < image->functions->len && functions[index].address == start
		       ? &functions[index]
		       : NULL;
}

const char *image_import_at(const struct image *image, uint64_t slot)
{
	return g_hash_table_lookup(image->imports, GSIZE_TO_POINTER(slot));
}

uint64_t image_start_before(const struct image *image, uint64_t address)
{
	guint count = count_below(image->starts, address + 1);

	return count ? g_array_index(image->starts, uint64_t, count - 1) : address;
}

uint64_t image_start_after(const struct image *image, uint64_t address)
{
	guint count = count_below(image->starts, address + 1);

	return count < image->starts->len ? g_array_index(image->starts, uint64_t, count)
					  : UINT64_MAX;
}

static bool returns_through_stack(Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *rule;
	size_t count;

	return dwarf_frame_register(frame, DWARF_RIP, room, &rule, &count) == 0 && count == 2 &&
	       rule[0].atom == DW_OP_call_frame_cfa && rule[1].atom == DW_OP_plus_uconst &&
	       (int64_t) rule[1].number == -8;
}

struct return_place image_return_place(const struct image *image, uint64_t address)
{
	struct return_place place = { .end = address + 1, .base = PLACE_UNKNOWN };
	Dwarf_Frame *frame;
	Dwarf_Op *rule;
	size_t count;

	if (!image->cfi || dwarf_cfi_addrframe(image->cfi, address, &frame) != 0)
		return place;
	place.base = PLACE_OTHER;
	dwarf_frame_info(frame, NULL, &place.end, NULL);
	if (returns_through_stack(frame) && dwarf_frame_cfa(frame, &rule, &count) == 0 &&
	    count == 1 && rule->atom == DW_OP_bregx &&
	    (rule->number == DWARF_RSP || rule->number == DWARF_RBP)) {
		place.base = rule->number == DWARF_RSP ? PLACE_BY_RSP : PLACE_BY_RBP;
		place.offset = (int64_t) rule->number2 - 8;
	}
	free(frame);
	return place;
}
