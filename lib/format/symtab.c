/* SPDX-License-Identifier: MIT */
/* Reads sections, symbols and stubs. Every offset is checked against the file's size. */
#include "lib/format/symtab.h"

#include <elf.h>
#include <string.h>

/* A linker's stubs are 8, 16 or 24 bytes long. */
#define STUB_ALIGNMENT 8

struct file {
	struct elf_image image;
	Elf64_Ehdr header;
};

static bool copy_from(struct elf_image image, uint64_t base, uint64_t index, void *out, size_t size)
{
	if (base > image.size || index >= (image.size - base) / size)
		return false;
	memcpy(out, image.bytes + base + index * size, size);
	return true;
}

static bool file_init(struct file *file, struct elf_image image)
{
	file->image = image;
	return copy_from(image, 0, 0, &file->header, sizeof(file->header)) &&
	       memcmp(file->header.e_ident, ELFMAG, SELFMAG) == 0 &&
	       file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

static bool section_at(const struct file *file, size_t index, Elf64_Shdr *section)
{
	return index < file->header.e_shnum &&
	       copy_from(file->image, file->header.e_shoff, index, section, sizeof(*section));
}

static struct elf_image contents(const struct file *file, const Elf64_Shdr *section)
{
	if (section->sh_type == SHT_NOBITS || section->sh_offset > file->image.size ||
	    section->sh_size > file->image.size - section->sh_offset)
		return (struct elf_image){ NULL, 0 };
	return (struct elf_image){ file->image.bytes + section->sh_offset, section->sh_size };
}

/* Empty if there is no such string. */
static const char *string_at(const struct file *file, size_t table, uint64_t offset)
{
	Elf64_Shdr section;

	if (!section_at(file, table, &section))
		return "";

	struct elf_image strings = contents(file, &section);

	return offset < strings.size && !strings.bytes[strings.size - 1] ? strings.bytes + offset
									 : "";
}

static bool find_section(const struct file *file, uint32_t type, Elf64_Shdr *section)
{
	for (size_t i = 0; section_at(file, i, section); i++)
		if (section->sh_type == type)
			return true;
	return false;
}

/* Where the loader puts the resolver's answer; or 0. Linkers put such relocations last. */
static uint64_t slot_of(const struct file *file, uint64_t resolver)
{
	uint32_t type =
		file->header.e_machine == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE;
	Elf64_Shdr section;
	Elf64_Rela relocation;
	uint64_t slot = 0;

	/* Of two sections that have one, the later is that of the stubs. */
	for (size_t i = 0; section_at(file, i, &section); i++) {
		size_t count =
			section.sh_type == SHT_RELA ? section.sh_size / sizeof(relocation) : 0;

		while (count-- > 0 &&
		       copy_from(contents(file, &section), 0, count, &relocation,
				 sizeof(relocation)) &&
		       ELF64_R_TYPE(relocation.r_info) == type)
			if ((uint64_t) relocation.r_addend == resolver)
				slot = relocation.r_offset;
	}
	return slot;
}

/* These two give the slot that a stub at ADDRESS jumps through, or 0. CODE begins there. */

static uint64_t slot_of_x86_stub(struct elf_image code, uint64_t address)
{
	static const char endbr64[] = "\xf3\x0f\x1e\xfa", bnd = '\xf2', jump[] = "\xff\x25";
	size_t at = memcmp(code.bytes, endbr64, strlen(endbr64)) == 0 ? strlen(endbr64) : 0;
	int32_t distance;

	at += code.bytes[at] == bnd;
	if (memcmp(code.bytes + at, jump, strlen(jump)) != 0 ||
	    !copy_from(code, at + strlen(jump), 0, &distance, sizeof(distance)))
		return 0;
	return address + at + strlen(jump) + sizeof(distance) + (uint64_t) (int64_t) distance;
}

static uint64_t slot_of_aarch64_stub(struct elf_image code, uint64_t address)
{
	const uint32_t bti_c = 0xd503245f, adrp_x16 = 0x90000010, ldr_x17 = 0xf9400211;
	uint32_t words[2];

	memcpy(words, code.bytes, sizeof(words));
	if (words[0] == bti_c && copy_from(code, sizeof(*words), 0, words, sizeof(words)))
		address += sizeof(*words);
	if ((words[0] & 0x9f00001f) != adrp_x16 || (words[1] & 0xffc003ff) != ldr_x17)
		return 0;

	/* A signed number of 21 bits, in two pieces. */
	uint64_t pages = ((words[0] >> 3 & 0x1ffffc) | (words[0] >> 29 & 3)) ^ 0x100000;

	return ((address >> 12) + pages - 0x100000) << 12 | (words[1] >> 10 & 0x1ff) << 3;
}

static uint64_t stub_of(const struct file *file, uint64_t resolver)
{
	uint64_t (*decode)(struct elf_image, uint64_t) =
		file->header.e_machine == EM_AARCH64 ? slot_of_aarch64_stub : slot_of_x86_stub;
	uint64_t slot = slot_of(file, resolver);
	Elf64_Shdr section;

	for (size_t i = 0; slot && section_at(file, i, &section); i++) {
		struct elf_image code = contents(file, &section);

		if (!(section.sh_flags & SHF_EXECINSTR) ||
		    !strstr(string_at(file, file->header.e_shstrndx, section.sh_name), "plt"))
			continue;
		for (size_t at = 0; at + STUB_ALIGNMENT <= code.size; at += STUB_ALIGNMENT)
			if (decode((struct elf_image){ code.bytes + at, code.size - at },
				   section.sh_addr + at) == slot)
				return section.sh_addr + at;
	}
	return 0;
}

uint64_t symtab_stub_of(struct elf_image image, uint64_t resolver)
{
	struct file file;

	return file_init(&file, image) ? stub_of(&file, resolver) : 0;
}

/* The loader writes to C++'s tables of types, but the program does not. */
static bool is_writable(const struct file *file, const Elf64_Sym *entry, const char *name)
{
	Elf64_Shdr section;

	return section_at(file, entry->st_shndx, &section) && section.sh_flags & SHF_WRITE &&
	       strncmp(name, "_ZT", strlen("_ZT")) != 0;
}

void symtab_walk(struct elf_image image, void (*visit)(const struct elf_symbol *symbol, void *data),
		 void *data)
{
	Elf64_Shdr table;
	Elf64_Sym entry;
	struct file file;

	if (!file_init(&file, image) ||
	    !(find_section(&file, SHT_SYMTAB, &table) || find_section(&file, SHT_DYNSYM, &table)))
		return;
	/* If a non-PIE executable takes an undefined function's address, all use that one. */
	for (uint64_t i = 0; copy_from(contents(&file, &table), 0, i, &entry, sizeof(entry)); i++) {
		unsigned int type = ELF64_ST_TYPE(entry.st_info);
		struct elf_symbol symbol = {
			.name = string_at(&file, table.sh_link, entry.st_name),
			.address = type == STT_GNU_IFUNC ? stub_of(&file, entry.st_value)
							 : entry.st_value,
			.size = type == STT_GNU_IFUNC || !entry.st_shndx ? 0 : entry.st_size,
			.is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
			.is_global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL,
		};

		if (symbol.address && *symbol.name &&
		    (symbol.is_function ||
		     (type == STT_OBJECT && is_writable(&file, &entry, symbol.name))))
			visit(&symbol, data);
	}
}

bool symtab_is_stripped(struct elf_image image)
{
	Elf64_Shdr table;
	struct file file;

	return !file_init(&file, image) || !find_section(&file, SHT_SYMTAB, &table);
}
