/* SPDX-License-Identifier: MIT */
/* Until our own calls are bound, this file calls only functions with reserved names. */
#include "lib/preload/elf/libc.h"

#include "lib/preload/base/arch.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

/* Only our libraries define or use this symbol. */
#define OUR_MARK "threadline_private_2"

/* glibc allocates the places of any higher ones. */
#define BUILT_IN_KEYS 32

static struct elf_object libc, own;

const struct elf_object *libc_object(void)
{
	if (!libc.segments)
		elf_at((uintptr_t) __getauxval, &libc);
	return &libc;
}

void *libc_function(const char *name)
{
	const ElfW(Sym) *symbol = elf_symbol(libc_object(), name);
	unsigned int type = symbol ? ELF64_ST_TYPE(symbol->st_info) : STT_NOTYPE;
	uintptr_t address = symbol ? libc.bias + symbol->st_value : 0;

	if (type == STT_GNU_IFUNC)
		return ((void *(*) (unsigned long) ) address)(__getauxval(AT_HWCAP));
	return type == STT_FUNC ? (void *) address : NULL;
}

bool libc_holds(uintptr_t address)
{
	return range_holds(libc_object()->extent, address);
}

void libc_replace(const char *name)
{
	elf_replace_export(libc_object(), name, elf_export(&own, name));
}

/*
 * The libc of another link namespace hands out the same numbers, from 0 up, for the same places in
 * a thread. A plugin there would take our values for its own.
 */
static int create_high_key(pthread_key_t *key, void (*destructor)(void *))
{
	__typeof__(pthread_key_create) *create = libc_function("pthread_key_create");
	pthread_key_t taken[BUILT_IN_KEYS];
	size_t count = 0, kept = 0;
	int error = 0;

	while (count < BUILT_IN_KEYS && (error = create(&taken[count], destructor)) == 0 &&
	       taken[count++] < BUILT_IN_KEYS)
		kept = count - 1;
	for (size_t i = 0; i < count; i++)
		if (i != kept)
			pthread_key_delete(taken[i]);
	if (count == 0)
		return error;
	*key = taken[kept];
	return 0;
}

/* These share memory, or the inside of a lock, with functions that stay replaced. */
static bool belongs_to_a_set(const char *name)
{
	static const char *const names[] = {
		"malloc",
		"calloc",
		"realloc",
		"reallocarray",
		"free",
		"posix_memalign",
		"aligned_alloc",
		"memalign",
		"pthread_mutex_trylock",
		"pthread_rwlock_trywrlock",
		"sem_trywait",
		"sem_getvalue",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (elf_same_name(name, names[i]))
			return true;
	return false;
}

/* A sanitizer must see every thread and mapping, and our libraries stand in for libc on purpose. */
static bool must_see_calls(uintptr_t replacement)
{
	struct elf_object provider;

	return !elf_at(replacement, &provider) ||
	       elf_export(&provider, "__sanitizer_set_report_path") ||
	       elf_export(&provider, OUR_MARK) || elf_imports(&provider, OUR_MARK);
}

static void bind_import(const struct elf_object *object, const char *name, uintptr_t *slot)
{
	uintptr_t bound = *slot;
	void *original = libc_holds(bound) ? NULL : libc_function(name);

	if (elf_same_name(name, "pthread_key_create")) {
		elf_write(object, slot, (uintptr_t) create_high_key);
		return;
	}
	if (!original || belongs_to_a_set(name))
		return;
	/* Lazy binding has not come to it yet. Ours is never lazy. */
	if (range_holds(object->extent, bound))
		bound = (uintptr_t) dlsym(RTLD_DEFAULT, name);
	if (bound == (uintptr_t) original || must_see_calls(bound))
		return;

	void *interposer = elf_export(&own, name);

	elf_write(object, slot, (uintptr_t) (interposer ? interposer : original));
}

static bool is_companion(const char *path)
{
	static const char *const companions[] = { "/libthreadline-waits.so", "/liblttng-ust.so",
						  "/liblttng-ust-common.so",
						  "/liblttng-ust-tracepoint.so" };

	for (size_t i = 0; i < ARRAY_SIZE(companions); i++)
		if (strstr(path, companions[i]))
			return true;
	return false;
}

static int bind_companion(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct elf_object object;

	(void) size;
	(void) unused;
	elf_object_init(&object, info);
	if (is_companion(object.name))
		elf_walk_imports(&object, bind_import);
	return 0;
}

/* The first thread comes here before there can be a second. */
void libc_bind(void)
{
	if (likely(own.segments) || !elf_at((uintptr_t) libc_bind, &own))
		return;
	elf_walk_imports(&own, bind_import);
	/* The compiler takes the slots for constant, and must not have read one by now. */
	__asm__ volatile("" ::: "memory");
	dl_iterate_phdr(bind_companion, NULL);
}
