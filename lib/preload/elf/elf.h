/* SPDX-License-Identifier: MIT */
/* Questions about ELF objects as they lie in memory, and small changes to them. */
#pragma once

#include "lib/format/facts.h"
#include "lib/preload/base/base.h"

#include <link.h>

struct elf_object {
	const char *name; /* as the loader has it; empty for the executable */
	uintptr_t bias;
	const ElfW(Phdr) * segments;
	size_t segment_count;
	struct range extent;
};

static inline struct range elf_extent(const struct dl_phdr_info *info)
{
	uintptr_t low = UINTPTR_MAX, high = 0;

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		if (segment->p_type != PT_LOAD)
			continue;
		low = min_size(low, segment->p_vaddr);
		if (segment->p_vaddr + segment->p_memsz > high)
			high = segment->p_vaddr + segment->p_memsz;
	}
	return (struct range){ info->dlpi_addr + low, high > low ? high - low : 0 };
}

void elf_object_init(struct elf_object *object, const struct dl_phdr_info *info);
/* Takes the loader's list lock. */
bool elf_find(uintptr_t address, struct elf_object *object);
/* The same with no lock, and in any namespace; but false until the object has been relocated. */
bool elf_at(uintptr_t address, struct elf_object *object);
bool elf_has_other_namespaces(const struct elf_object *executable);
/* Visits the objects that dl_iterate_phdr() leaves out. Call it from that function's callback. */
void elf_walk_other_namespaces(const struct elf_object *executable,
			       void (*visit)(const struct elf_object *object, void *data),
			       void *data);

/* Without strcmp(), which may be the program's. */
static inline bool elf_same_name(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a == *b;
}

/* Leaves HEX empty if the object has no build id. */
void elf_build_id(const struct elf_object *object, char hex[2 * FACTS_BUILD_ID_MAX + 1]);
size_t elf_constructor_count(const struct elf_object *object);
/* Whether its code has what looks like a direct call of that address. */
bool elf_calls(const struct elf_object *object, uintptr_t function);
/* Each place where the loader puts the address of a symbol for this object. */
void elf_walk_imports(const struct elf_object *object,
		      void (*visit)(const struct elf_object *object, const char *symbol,
				    uintptr_t *slot));
bool elf_imports(const struct elf_object *object, const char *symbol);
/* What the loader has bound this object's use of SYMBOL to, so far; or 0. */
uintptr_t elf_binding(const struct elf_object *object, const char *symbol);

/*
 * Unlike dlsym(), these two do not wait for a dlopen() in progress, and leave dlerror() alone.
 * The second takes the first object but ours that exports the function.
 */
void *elf_export(const struct elf_object *object, const char *symbol);
void *elf_first_export(const char *symbol);
/* The definition behind elf_export(), in its default version; or NULL. */
const ElfW(Sym) * elf_symbol(const struct elf_object *object, const char *symbol);

/* Writes a word of the object, though the loader has made it read-only. WORD may be NULL. */
void elf_write(const struct elf_object *object, uintptr_t *word, uintptr_t value);
/* The loader's later lookups of SYMBOL in this object, in any version, find REPLACEMENT. */
void elf_replace_export(const struct elf_object *object, const char *symbol, void *replacement);
/* Sends this object's calls of SYMBOL to REPLACEMENT. */
void elf_redirect(const struct elf_object *object, const char *symbol, void *replacement);
/* Keeps the loader from running the object's destructors at exit. */
void elf_skip_destructors(const struct elf_object *object);
