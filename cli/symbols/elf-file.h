/* SPDX-License-Identifier: MIT */
/* ELF files in memory. */
#pragma once

#include <libelf.h>

/* The path of the module that the kernel maps into every process. */
#define VDSO_PATH "[vdso]"

/* NULL unless PATH is a regular ELF file. It keeps no descriptor. Close it with elf_end(). */
Elf *elf_file_open(const char *path);
/* The running kernel's, or NULL. */
Elf *elf_file_open_vdso(void);
/* In hexadecimal, to be freed; or NULL. */
char *elf_file_build_id(Elf *elf);
