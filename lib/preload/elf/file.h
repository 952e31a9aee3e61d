/* SPDX-License-Identifier: MIT */
/* The file that a loaded object came from. */
#pragma once

#include "lib/format/symtab.h"
#include "lib/preload/elf/elf.h"

/* For the functions of a module, in whichever way they are listed. */
typedef void symbol_visitor(const char *name, uintptr_t address, void *data);

/* Empty if the file cannot be read, or another has taken its place. */
struct elf_image elf_file_map(const struct elf_object *object, const char *path);
/* The same, but reads none of the module's memory, which may be gone without the loader's lock. */
struct elf_image elf_file_map_later(size_t size, const char *build_id, const char *path);
void elf_file_unmap(struct elf_image *image);
void elf_file_walk_functions(struct elf_image image, symbol_visitor *visit, void *data);
