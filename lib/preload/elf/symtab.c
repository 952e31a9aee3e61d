/* SPDX-License-Identifier: MIT */
/* Walks .symtab, or .dynsym in a stripped file. Every offset is checked against the file's size. */
#include "lib/preload/elf/symtab.h"

#include "lib/preload/base/real.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct image {
	const char *bytes;
	size_t size;
};

static bool copy_from(struct image image, uint64_t base, uint64_t index, void *out, size_t size)
{
	if (base > image.size || index >= (image.size - base) / size)
		return false;
	memcpy(out, image.bytes + base + index * size, size);
	return true;
}

static bool find_section(struct image image, const Elf64_Ehdr *file, uint32_t type,
			 Elf64_Shdr *section)
{
	for (size_t i = 0; i < file->e_shnum; i++)
		if (copy_from(image, file->e_shoff, i, section, sizeof(*section)) &&
		    section->sh_type == type)
			return true;
	return false;
}

void symtab_walk(const void *bytes, size_t size, symbol_visitor *visit, void *data)
{
	struct image image = { bytes, size };
	Elf64_Shdr symbols, names;
	Elf64_Ehdr file;
	Elf64_Sym symbol;

	if (!copy_from(image, 0, 0, &file, sizeof(file)) ||
	    memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_ident[EI_CLASS] != ELFCLASS64)
		return;
	if (!find_section(image, &file, SHT_SYMTAB, &symbols) &&
	    !find_section(image, &file, SHT_DYNSYM, &symbols))
		return;
	if (!copy_from(image, file.e_shoff, symbols.sh_link, &names, sizeof(names)) ||
	    names.sh_offset > size || names.sh_size > size - names.sh_offset ||
	    names.sh_size == 0 || image.bytes[names.sh_offset + names.sh_size - 1] != '\0')
		return;
	/* If a non-PIE executable takes an undefined function's address, all use that one. */
	for (uint64_t i = 0; i < symbols.sh_size / sizeof(symbol) &&
			     copy_from(image, symbols.sh_offset, i, &symbol, sizeof(symbol));
	     i++)
		if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value &&
		    symbol.st_name < names.sh_size)
			visit(image.bytes + names.sh_offset + symbol.st_name, symbol.st_value,
			      data);
}

void symtab_walk_file(const char *path, symbol_visitor *visit, void *data)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	void *image = MAP_FAILED;

	if (fd < 0)
		return;
	if (fstat(fd, &status) == 0)
		image = mmap(NULL, (size_t) status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	REAL(close)(fd);
	if (image == MAP_FAILED)
		return;
	symtab_walk(image, (size_t) status.st_size, visit, data);
	munmap(image, (size_t) status.st_size);
}
