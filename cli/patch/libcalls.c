// SPDX-License-Identifier: MIT
/* Finds where a module leaves for its imports: in its PLT, or with -fno-plt at each call. */
#include "cli/patch/libcalls.h"

#include <fnmatch.h>

static bool matches_any(const char *name, const char *const *globs)
{
	for (; *globs; globs++)
		if (fnmatch(*globs, name, 0) == 0)
			return true;
	return false;
}

bool libcalls_is_plumbing(const char *name)
{
	return matches_any(name, (const char *[]){ "__cyg_profile_*", "mcount", "__fentry__",
						   "__gmon_start__", "__libc_start_main",
						   "__cxa_finalize", "__tls_get_addr", "_ITM_*",
						   "_Unwind_*", "__cxa_begin_catch", "__*san_*",
						   "__sanitizer_*", NULL });
}

const char *libcalls_objection(const char *name)
{
	if (matches_any(name, (const char *[]){ "dlopen", "dlmopen", "dlsym", "dlvsym",
						"dl_iterate_phdr", "backtrace", "unw_backtrace",
						"unw_getcontext", "_Ux86_64_getcontext", NULL }))
		return "it looks at its caller's address";
	if (matches_any(name,
			(const char *[]){ "setjmp", "_setjmp", "__sigsetjmp", "vfork", "clone",
					  "getcontext", "setcontext", "swapcontext", NULL }))
		return "it returns twice, or on another stack";
	return NULL;
}

static bool is_worth_decoding(const struct image *image, const struct image_section *code,
			      uint64_t offset)
{
	struct instruction guess;

	/* ff 15 is call *(%rip), and ff 25 is jmp *(%rip). */
	return code->bytes[offset] == 0xff &&
	       (code->bytes[offset + 1] == 0x15 || code->bytes[offset + 1] == 0x25) &&
	       decode(code, code->address + offset, &guess) && image_import_at(image, guess.memory);
}

/* Those bytes could be the middle of another instruction, so decoding begins at a known one. */
static void find_in(const struct image *image, const struct image_section *code, GArray *found)
{
	struct instruction instruction;
	uint64_t at = 0;

	for (uint64_t offset = 0; offset + 1 < code->size; offset++) {
		if (!is_worth_decoding(image, code, offset))
			continue;
		for (at = MAX(at, image_start_before(image, code->address + offset));
		     at <= code->address + offset && decode(code, at, &instruction);
		     at = instruction_end(&instruction))
			if ((instruction.flow == FLOW_INDIRECT_CALL ||
			     instruction.flow == FLOW_INDIRECT_JUMP) &&
			    image_import_at(image, instruction.memory))
				g_array_append_val(found, instruction);
	}
}

GArray *libcalls_find(const struct image *image)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct instruction));

	for (guint i = 0; i < image->sections->len; i++)
		if (g_array_index(image->sections, struct image_section, i).is_code)
			find_in(image, &g_array_index(image->sections, struct image_section, i),
				found);
	return found;
}
