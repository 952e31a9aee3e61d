/* SPDX-License-Identifier: MIT */
/* Finds a module's run-time by where the loader bound a sibling of the function that we replace. */
#include "lib/preload/elf/runtime.h"

#include "lib/preload/elf/elf.h"

/* Each thread remembers this many calling modules; a lookup reads all of a module's relocations. */
#define CACHE_SIZE 4

struct found {
	struct range caller;
	uint32_t unloads;
	struct unwinder unwinder;
	begin_catch_function *begin_catch;
};

static struct found at_start;
static uint32_t unloads;

static void *find(const struct elf_object *provider, const char *name)
{
	void *address = provider ? elf_export(provider, name) : NULL;

	return address ? address : elf_first_export(name);
}

static struct unwinder unwinder_in(const struct elf_object *provider)
{
#define X(name) .name = find(provider, #name),
	return (struct unwinder){ UNWINDER_FUNCTIONS(X) };
#undef X
}

void runtime_init(void)
{
	at_start.unwinder = unwinder_in(NULL);
	at_start.begin_catch = find(NULL, "__cxa_begin_catch");
}

void runtime_forget(void)
{
	FETCH_ADD(unloads, 1);
}

static struct found find_for(uintptr_t caller)
{
	static THREAD_LOCAL struct found cache[CACHE_SIZE];
	static THREAD_LOCAL unsigned int next;
	struct found found = { .unloads = LOAD(unloads) };
	struct elf_object module, provider;

	for (size_t i = 0; i < CACHE_SIZE; i++)
		if (range_holds(cache[i].caller, caller) && cache[i].unloads == found.unloads)
			return cache[i];

	bool known = elf_find(caller, &module);
	/* Both are bound by now: one is data, and the other is called just before _Unwind_SetIP. */
	bool bound = known && elf_find(elf_binding(&module, "__gxx_personality_v0"), &provider);

	found.begin_catch = find(bound ? &provider : NULL, "__cxa_begin_catch");
	bound = known && elf_find(elf_binding(&module, "_Unwind_SetGR"), &provider);
	found.unwinder = unwinder_in(bound ? &provider : NULL);
	if (known)
		found.caller = module.extent;
	cache[next++ % CACHE_SIZE] = found;
	return found;
}

struct unwinder runtime_unwinder(uintptr_t caller)
{
	return at_start.unwinder._Unwind_SetIP ? at_start.unwinder : find_for(caller).unwinder;
}

begin_catch_function *runtime_begin_catch(uintptr_t caller)
{
	return at_start.begin_catch ? at_start.begin_catch : find_for(caller).begin_catch;
}
