/* SPDX-License-Identifier: MIT */
/* The function symbols of an ELF file, static ones included, read without a library. */
#pragma once

#include "lib/preload/base/base.h"

typedef void symbol_visitor(const char *name, uintptr_t address, void *data);

/* A file that is missing or damaged has no symbols. */
void symtab_walk(const void *image, size_t size, symbol_visitor *visit, void *data);
void symtab_walk_file(const char *path, symbol_visitor *visit, void *data);
