// SPDX-License-Identifier: MIT
/* Maps a module's sites near it, and only then changes the module: all of it, or nothing. */
#include "lib/preload/patch/apply.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/patch/sites.h"
#include "lib/preload/state/process.h"

#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__

#define PAGE ((uintptr_t) LARGEST_PAGE_SIZE)
/* What a 32-bit distance spans, less a little for the instructions themselves. */
#define REACH ((UINT64_C(1) << 31) - (1 << 20))
#define LOWEST_ADDRESS (UINT64_C(1) << 20)
#define SEARCH_STEP (UINT64_C(1) << 20)
#define FORBIDDEN "the system does not let this process change its code"

static void *map_at(uintptr_t address, size_t size)
{
	return mmap((void *) address, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

/* The kernel takes a free address as it is, and for any other picks one that may be near enough. */
static uint8_t *map_in_reach(struct range module, uintptr_t wish, size_t size)
{
	uint8_t *area = map_at(wish & -PAGE, size);
	uintptr_t at = (uintptr_t) area, end = module.low + module.size;

	if (area == MAP_FAILED)
		return NULL;
	if ((at < module.low ? end - at : at + size - module.low) < REACH)
		return area;
	munmap(area, size);
	return NULL;
}

/* Below it if possible, since an executable's heap grows above it. */
static uint8_t *map_near(struct range module, size_t size)
{
	uintptr_t end = module.low + module.size;
	uint8_t *area = NULL;

	for (uintptr_t top = module.low;
	     !area && top >= LOWEST_ADDRESS + size && end - top + size < REACH; top -= SEARCH_STEP)
		area = map_in_reach(module, top - size, size);
	for (uintptr_t at = module.low + REACH - size - PAGE; !area && at > end; at -= SEARCH_STEP)
		area = map_in_reach(module, at, size);
	return area;
}

static bool is_code(const ElfW(Phdr) * segment)
{
	return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

static bool has_code_at(const struct elf_object *object, uint64_t address, size_t size)
{
	for (const ElfW(Phdr) *segment = object->segments;
	     segment < object->segments + object->segment_count; segment++)
		if (is_code(segment) && address >= segment->p_vaddr &&
		    address + size <= segment->p_vaddr + segment->p_filesz)
			return true;
	return false;
}

bool patch_finds_original(const struct elf_object *object, const struct plan_edit *edit)
{
	return has_code_at(object, edit->address, edit->size) &&
	       memcmp((void *) (object->bias + edit->address), edit->original, edit->size) == 0;
}

/* The code stays executable throughout: some of it may be libc's. */
static bool protect_code(const struct elf_object *object, int extra)
{
	bool done = true;

	for (const ElfW(Phdr) *segment = object->segments;
	     segment < object->segments + object->segment_count; segment++) {
		uintptr_t start = object->bias + segment->p_vaddr, page = start & -PAGE;
		int own = PROT_READ | PROT_EXEC | (segment->p_flags & PF_W ? PROT_WRITE : 0);

		if (is_code(segment))
			done &= mprotect((void *) page, start + segment->p_memsz - page,
					 own | extra) == 0;
	}
	return done;
}

static void make_edit(const struct plan_edit *edit, uintptr_t bias, uintptr_t entry)
{
	uint8_t bytes[PLAN_EDIT_MAX];
	int32_t distance = (int32_t) (entry - (bias + edit->address + edit->size));

	memcpy(bytes, edit->replacement, edit->size);
	memcpy(bytes + edit->size - sizeof(distance), &distance, sizeof(distance));
	memcpy((void *) (bias + edit->address), bytes, edit->size);
}

const char *patch_apply(const struct elf_object *object, const struct plan_header *plan,
			struct range *area)
{
	const struct plan_edit *edits = plan_edits(plan);
	struct site_layout layout = sites_measure(plan);

	for (uint32_t i = 0; i < plan->edit_count; i++)
		if (!patch_finds_original(object, &edits[i]))
			return "its code in memory is not that of its file";

	uint8_t *base = map_near(object->extent, layout.size);

	if (!base)
		return "there is no free memory within 2 GiB of it";
	sites_write(plan, object->bias, layout, base);
	madvise(base + layout.tallies, layout.size - layout.tallies, MADV_WIPEONFORK);

	bool allowed = mprotect(base, layout.tallies, PROT_READ | PROT_EXEC) == 0 &&
		       protect_code(object, PROT_WRITE);

	for (uint32_t i = 0; allowed && i < plan->edit_count; i++)
		make_edit(&edits[i], object->bias, sites_entry(base, edits[i].site));
	protect_code(object, 0);
	if (!allowed) {
		munmap(base, layout.size);
		return FORBIDDEN;
	}
	for (uint32_t i = 0; i < plan->site_count; i++)
		if (!has_code_at(object, plan_sites(plan)[i].function, 1))
			process_add_import_slot(object->bias + plan_sites(plan)[i].function);
	*area = (struct range){ (uintptr_t) base, layout.size };
	return NULL;
}

#else

bool patch_finds_original(const struct elf_object *object, const struct plan_edit *edit)
{
	(void) object, (void) edit;
	return false;
}

const char *patch_apply(const struct elf_object *object, const struct plan_header *plan,
			struct range *area)
{
	(void) object, (void) plan, (void) area;
	return "patching works on x86-64 only";
}

#endif
