/* SPDX-License-Identifier: MIT */
/* Stand-ins for the loader's functions, for LTTng alone. */
#include "lib/preload/output/lttng/loader.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/output/lttng/lttng.h"

#include <dlfcn.h>
#include <string.h>

#define LTTNG_PREFIX "liblttng-ust"
#define OBJECTS_MAX 1024

/* Those that came with the program, and so are never unloaded. */
static struct dl_phdr_info *objects;
static size_t object_count;
static void *tracepoint_library;

static int note_object(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void) size;
	(void) unused;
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
	if (!tracepoint_library)
		return;
	elf_redirect(lttng_library(), "dl_iterate_phdr", list_objects);
	elf_redirect(lttng_library(), "dlopen", open_object);
	elf_redirect(lttng_library(), "dlclose", close_object);
}
