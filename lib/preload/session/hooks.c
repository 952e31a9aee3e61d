/* SPDX-License-Identifier: MIT */
/* Looks at where the loader has bound a module's hooks, and mends that where it harms nothing. */
#include "lib/preload/session/hooks.h"

#include "lib/preload/elf/libc.h"

#include <dlfcn.h>
#include <string.h>

#define OTHER_HOOKS "it calls other -finstrument-functions hooks than Threadline's"
#define FOUND_LATE "it is in another link namespace, and may have run before it was found"
#define CONSTRUCTED \
	"it is in another link namespace, where its constructors ran before it was found"

/* NULL if the program as a whole has other hooks. */
static void *entry_hook, *exit_hook;
/* Those are of our other build, or LTTng's own, so the calls reach the trace all the same. */
static bool others_record;
static void *first_entry;

void hooks_init(void *hook)
{
	if (EXCHANGE(first_entry, hook))
		return;

	void *first = dlsym(RTLD_DEFAULT, ENTRY_HOOK);
	struct elf_object object;

	if (is_own_code((uintptr_t) first)) {
		entry_hook = first;
		exit_hook = dlsym(RTLD_DEFAULT, EXIT_HOOK);
		hooks_stand_in(libc_object());
	} else if (elf_at((uintptr_t) first, &object)) {
		others_record = strstr(object.name, "/libthreadline") ||
				strstr(object.name, "liblttng-ust-cyg-profile");
	}
}

static bool is_libc(const struct elf_object *object)
{
	return elf_export(object, "__libc_early_init");
}

void hooks_stand_in(const struct elf_object *object)
{
	if (!entry_hook || !is_libc(object))
		return;
	elf_replace_export(object, EXIT_HOOK, exit_hook);
	elf_replace_export(object, ENTRY_HOOK, first_entry);
}

static bool rebind(const struct elf_object *object)
{
	elf_redirect(object, EXIT_HOOK, exit_hook);
	elf_redirect(object, ENTRY_HOOK, entry_hook);
	return elf_binding(object, ENTRY_HOOK) == (uintptr_t) entry_hook;
}

void hooks_claim_caller(uintptr_t function)
{
	struct elf_object object;

	if (elf_at(function, &object) &&
	    elf_binding(&object, ENTRY_HOOK) == (uintptr_t) first_entry)
		rebind(&object);
}

void *hooks_entry(void)
{
	return entry_hook;
}

static void find_hook(const char *name, uintptr_t address, void *found)
{
	if (elf_same_name(name, ENTRY_HOOK))
		*(uintptr_t *) found = address;
}

/* The linker has bound them, so the loader knows nothing of it. */
static bool calls_own_hooks(const struct elf_object *object, struct elf_image file)
{
	const ElfW(Sym) *exported = elf_symbol(object, ENTRY_HOOK);
	uintptr_t hook = exported ? exported->st_value : 0;

	if (is_own_code(object->extent.low) || is_libc(object))
		return false;
	if (!hook && !symtab_is_stripped(file))
		elf_file_walk_functions(file, find_hook, &hook);
	return hook && elf_calls(object, object->bias + hook);
}

static const char *claim_from_libc(const struct elf_object *object, enum head_start head_start)
{
	/* The start files bring one constructor, which has no hooks. */
	size_t plain_constructors = elf_imports(object, "__gmon_start__");

	if (!rebind(object))
		return OTHER_HOOKS;
	if (head_start == RAN_CONSTRUCTORS)
		return elf_constructor_count(object) > plain_constructors ? CONSTRUCTED : "";
	return head_start == RAN_ANYTHING ? FOUND_LATE : "";
}

const char *hooks_claim(const struct elf_object *object, struct elf_image file,
			enum head_start head_start)
{
	uintptr_t bound = elf_binding(object, ENTRY_HOOK);
	struct elf_object provider;

	if (others_record)
		return "";
	if (!bound)
		return calls_own_hooks(object, file) ? OTHER_HOOKS : "";
	if (!entry_hook)
		return OTHER_HOOKS;
	if (bound == (uintptr_t) entry_hook || !*object->name)
		return "";
	/* A lazy slot points into its own module until the first call. */
	if (bound == (uintptr_t) first_entry ||
	    (range_holds(object->extent, bound) &&
	     bound != (uintptr_t) elf_export(object, ENTRY_HOOK)))
		return rebind(object) ? "" : OTHER_HOOKS;
	return elf_at(bound, &provider) && is_libc(&provider) ? claim_from_libc(object, head_start)
							      : OTHER_HOOKS;
}
