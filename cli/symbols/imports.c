// SPDX-License-Identifier: MIT
/* Finds the slots of the global offset table that the loader fills with functions. */
#include "cli/symbols/imports.h"

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>

static bool is_function_slot(const GElf_Rela *relocation, const GElf_Sym *symbol)
{
	return GELF_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT ||
	       (GELF_R_TYPE(relocation->r_info) == R_X86_64_GLOB_DAT &&
		GELF_ST_TYPE(symbol->st_info) == STT_FUNC);
}

void imports_walk(Elf *elf, void (*visit)(uint64_t slot, const char *name, void *data), void *data)
{
	GElf_Shdr header, symbols_header;
	GElf_Rela relocation;
	GElf_Ehdr file;
	GElf_Sym symbol;

	if (!elf || !gelf_getehdr(elf, &file) || file.e_machine != EM_X86_64)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
			continue;

		Elf_Data *relocations = elf_getdata(section, NULL);
		Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);

		for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
			if (!gelf_getsym(symbols, (int) GELF_R_SYM(relocation.r_info), &symbol) ||
			    symbol.st_shndx != SHN_UNDEF || !is_function_slot(&relocation, &symbol))
				continue;

			const char *name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);

			if (name && *name)
				visit(relocation.r_offset, name, data);
		}
	}
}
