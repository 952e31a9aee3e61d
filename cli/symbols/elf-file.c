/* SPDX-License-Identifier: MIT */
/* Opens ELF files, and the vDSO, which is none. */
#include "cli/symbols/elf-file.h"

#include "cli/util/text.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The file is mapped and closed, so that thousands of modules need no descriptors. */
Elf *elf_file_open(const char *path)
{
	/* The path comes from the trace, and merely to open a device or a pipe has effects. */
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);

	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
		g_clear_pointer(&elf, elf_end);
	close(fd);
	return elf;
}

Elf *elf_file_open_vdso(void)
{
	/* libelf may write to an image, and does not own it. */
	static char *copy;
	const ElfW(Ehdr) *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));

	if (!header)
		return NULL;

	size_t size = header->e_shoff + (size_t) header->e_shnum * header->e_shentsize;

	if (g_once_init_enter(&copy))
		g_once_init_leave(&copy, g_memdup2(header, size));
	elf_version(EV_CURRENT);
	return elf_memory(copy, size);
}

char *elf_file_build_id(Elf *elf)
{
	const void *bytes;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

	return length > 0 ? text_hex(bytes, length) : NULL;
}
