/* SPDX-License-Identifier: MIT */
/* Stand-ins for the loader's functions, for LTTng alone. */
#include "lib/preload/loader.h"

#include "lib/preload/elf.h"
#include "lib/preload/pool.h"
#include "lib/preload/process.h"
#include "lib/preload/real.h"

#include <dlfcn.h>
#include <string.h>

#define LTTNG_PREFIX "liblttng-ust"
#define OBJECTS_MAX 1024

/* Those that came with the program, and so are never unloaded. */
static struct dl_phdr_info *objects;
static size_t object_count;
static struct elf_object lttng;
static void *tracepoint_library;

static int note_object(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct elf_object object;

	(void) size;
	(void) unused;
	elf_object_init(&object, info);
	if (process_is_lttng_code(object.extent.low))
		lttng = object;
	if (object_count < OBJECTS_MAX)
		objects[object_count++] = *info;
	return 0;
}

void loader_note_answers(void)
{
	objects = pool_alloc(OBJECTS_MAX * sizeof(*objects));
	tracepoint_library = dlopen(LTTNG_PREFIX "-tracepoint.so.1", RTLD_LAZY | RTLD_NOLOAD);
	if (objects)
		dl_iterate_phdr(note_object, NULL);
}

static int list_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
	int result = 0;

	for (size_t i = 0; i < object_count && !result; i++)
		result = visit(&objects[i], sizeof(objects[i]), data);
	return result;
}

/* LTTng also opens itself, only so as to stay loaded; any handle will do for that. */
static void *open_object(const char *name, int flags)
{
	return name && strncmp(name, LTTNG_PREFIX, strlen(LTTNG_PREFIX)) == 0 ? tracepoint_library
									      : dlopen(name, flags);
}

static int close_object(void *handle)
{
	return handle == tracepoint_library ? 0 : REAL(dlclose)(handle);
}

void loader_stand_in(void)
{
	if (!lttng.segments || !tracepoint_library)
		return;
	elf_redirect(&lttng, "dl_iterate_phdr", list_objects);
	elf_redirect(&lttng, "dlopen", open_object);
	elf_redirect(&lttng, "dlclose", close_object);
}
