/* SPDX-License-Identifier: MIT */
/* The symbols of one executable or library on disk. */
#pragma once

#include "cli/symbols/table.h"

#include <libelf.h>

struct binary;

/* Where to look besides a module's own path. Either may be NULL. */
struct file_search {
	char *sysroot;
	/* Of the trace: those that still run hold their binaries open. */
	const GPtrArray *processes;
};

/* Fails, saying why, unless it finds the very build that was traced. SEARCH may be NULL. */
struct binary *binary_open(const struct module *module, const struct file_search *search,
			   GError **error);
/* The same for a module of process PID, which may hold the only way to it. NULL on failure. */
struct binary *binary_open_running(const struct module *module, int64_t pid);
void binary_close(struct binary *binary);
/* ADDRESS is as in the ELF file. A function comes with its source line, if DWARF has it. */
const struct table_entry *binary_find(struct binary *binary, enum symbol_kind kind,
				      uint64_t address);
/* All its symbols, in order. Only those that have been found have their lines. */
const struct table *binary_table(struct binary *binary);
/* Its first executable segment, from the start of that page. */
struct code_segment binary_code(const struct binary *binary);
/* Its file, and its separate debug file. Either may be NULL. */
Elf *binary_elf(const struct binary *binary);
Elf *binary_debug_elf(const struct binary *binary);
/* Whether only the exported symbols are left. */
bool binary_is_stripped(const struct binary *binary);
/* Whether it calls the hooks of -finstrument-functions. */
bool binary_is_instrumented(const struct binary *binary);
