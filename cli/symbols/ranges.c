/* SPDX-License-Identifier: MIT */
/* Lists the frame descriptions of .eh_frame. libdw finds them, but leaves their addresses encoded.
 */
#include "cli/symbols/ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

#define FORMAT_MASK 0x0f
#define BASE_MASK 0x70

struct section {
	Elf_Data *data;
	uint64_t address;
	const unsigned char *ident;
};

static bool find_section(Elf *elf, struct section *found)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names) != 0)
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    g_strcmp0(elf_strptr(elf, names, header.sh_name), ".eh_frame") != 0)
			continue;
		*found = (struct section){ elf_rawdata(section, NULL), header.sh_addr,
					   (const unsigned char *) elf_getident(elf, NULL) };
		return found->data && found->ident && found->ident[EI_DATA] == ELFDATA2LSB;
	}
	return false;
}

/* 0 for the encodings that no linker uses for these addresses. */
static size_t size_of(const struct section *section, uint8_t encoding)
{
	switch (encoding & FORMAT_MASK & ~DW_EH_PE_signed) {
	case DW_EH_PE_absptr:
		return section->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

/* Each letter of the augmentation has its data, and that of 'R' is the encoding. */
static uint8_t address_encoding(const struct section *section, const Dwarf_CIE *cie)
{
	size_t at = 0;

	for (const char *letter = cie->augmentation; *letter && at < cie->augmentation_data_size;
	     letter++) {
		if (*letter == 'R')
			return cie->augmentation_data[at];
		if (*letter == 'P')
			at += size_of(section, cie->augmentation_data[at]);
		at += *letter == 'P' || *letter == 'L';
	}
	return DW_EH_PE_absptr;
}

static uint64_t read_number(const uint8_t *bytes, size_t size, bool is_signed)
{
	uint64_t value = is_signed && bytes[size - 1] & 0x80 ? UINT64_MAX : 0;

	for (size_t i = size; i-- > 0;)
		value = value << 8 | bytes[i];
	return value;
}

static void add_range(struct table *table, const struct section *section, const Dwarf_FDE *fde)
{
	Dwarf_CFI_Entry cie;
	Dwarf_Off next;

	if (dwarf_next_cfi(section->ident, section->data, true, fde->CIE_pointer, &next, &cie) !=
		    0 ||
	    !dwarf_cfi_cie_p(&cie))
		return;

	uint8_t encoding = address_encoding(section, &cie.cie);
	size_t size = size_of(section, encoding);

	if (size == 0 || (size_t) (fde->end - fde->start) < 2 * size)
		return;

	struct table_entry entry = {
		.start = read_number(fde->start, size, encoding & DW_EH_PE_signed),
		.size = read_number(fde->start + size, size, false),
		.name = "?",
	};

	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		entry.start +=
			section->address + (fde->start - (const uint8_t *) section->data->d_buf);
	table_add(table, SYMBOL_UNNAMED, &entry);
}

void ranges_add(struct table *table, Elf *elf)
{
	struct section section;
	Dwarf_CFI_Entry entry;

	if (!find_section(elf, &section))
		return;
	for (Dwarf_Off at = 0, next;
	     dwarf_next_cfi(section.ident, section.data, true, at, &next, &entry) == 0; at = next)
		if (!dwarf_cfi_cie_p(&entry))
			add_range(table, &section, &entry.fde);
}
