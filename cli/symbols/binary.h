/* SPDX-License-Identifier: MIT */
/* The symbols of one executable or library on disk. */
#pragma once

#include "cli/symbols/table.h"

struct binary;

/* Fails, saying why, unless it finds the very build that was traced. SYSROOT may be NULL. */
struct binary *binary_open(const struct module *module, const char *sysroot, GError **error);
void binary_close(struct binary *binary);
/* ADDRESS is as in the ELF file. A function comes with its source line, if DWARF has it. */
const struct table_entry *binary_find(struct binary *binary, enum symbol_kind kind,
				      uint64_t address);
/* Whether only the exported symbols are left. */
bool binary_is_stripped(const struct binary *binary);
