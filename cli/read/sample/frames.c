/* SPDX-License-Identifier: MIT */
/* Names frames, and tells the work of Threadline's own libraries from the program's. */
#include "cli/read/sample/frames.h"

#include "cli/symbols/elf-file.h"
#include "cli/symbols/generated.h"

#include <string.h>

enum origin {
	ORIGIN_PROGRAM,
	ORIGIN_GENERATED,
	ORIGIN_OURS,
	ORIGIN_SYSTEM, /* what our libraries call */
};

struct known_module {
	const struct module *module;
	enum origin origin;
};

struct frames {
	struct model *model;
	GArray *modules;      /* of struct known_module, by id */
	GHashTable *paths;    /* frame -> struct call_path */
	GPtrArray *functions; /* of the stack at hand */
};

struct frames *frames_create(struct model *model)
{
	struct frames *frames = g_new0(struct frames, 1);

	frames->model = model;
	frames->modules = g_array_new(FALSE, TRUE, sizeof(struct known_module));
	frames->paths = g_hash_table_new(NULL, NULL);
	frames->functions = g_ptr_array_new();
	return frames;
}

void frames_destroy(struct frames *frames)
{
	g_array_unref(frames->modules);
	g_hash_table_unref(frames->paths);
	g_ptr_array_unref(frames->functions);
	g_free(frames);
}

static enum origin classify(const struct module *module)
{
	static const char *const system[] = { "libc.so", "libc-2.", "ld-linux", "liblttng-ust",
					      "liburcu", "libnuma", VDSO_PATH };
	g_autofree char *name = g_path_get_basename(module->path);

	if (module_is_generated(module))
		return ORIGIN_GENERATED;
	if (g_str_has_prefix(name, "libthreadline.") || g_str_has_prefix(name, "libthreadline-"))
		return ORIGIN_OURS;
	for (size_t i = 0; i < G_N_ELEMENTS(system); i++)
		if (g_str_has_prefix(name, system[i]))
			return ORIGIN_SYSTEM;
	return ORIGIN_PROGRAM;
}

void frames_add_module(struct frames *frames, const struct sample_module_fields *fields)
{
	if (fields->id == 0 || fields->id >= SAMPLE_MAX_MODULES)
		return;

	const struct module *module = model_module(
		frames->model,
		&(struct module){ .path = fields->path,
				  .build_id = *fields->build_id ? fields->build_id : NULL });

	g_array_set_size(frames->modules, MAX(frames->modules->len, fields->id + 1));
	g_array_index(frames->modules, struct known_module, fields->id) =
		(struct known_module){ module, classify(module) };
}

static struct known_module known(const struct frames *frames, uint64_t id)
{
	return id < frames->modules->len ? g_array_index(frames->modules, struct known_module, id)
					 : (struct known_module){ 0 };
}

const struct module *frames_module(const struct frames *frames, uint64_t id)
{
	return known(frames, id).module;
}

static enum origin origin_of(const struct frames *frames, uint64_t frame)
{
	enum origin origin = known(frames, frame >> FRAME_ADDRESS_BITS).origin;

	return origin == ORIGIN_GENERATED &&
			       model_is_stub(frames->model, frame & FRAME_ADDRESS_MASK)
		       ? ORIGIN_OURS
		       : origin;
}

/* The function at a frame, and those that are inlined into it there. */
static const struct call_path *path_of(struct frames *frames, uint64_t frame)
{
	const struct call_path *path = g_hash_table_lookup(frames->paths, GSIZE_TO_POINTER(frame));

	if (path)
		return path;

	struct known_module place = known(frames, frame >> FRAME_ADDRESS_BITS);
	uint64_t address = frame & FRAME_ADDRESS_MASK;

	if (place.origin == ORIGIN_GENERATED) {
		const struct function *function =
			model_is_stub(frames->model, address)
				? model_overhead(frames->model)
				: model_generated_at(frames->model, place.module, address);

		path = model_path(frames->model, &function, 1);
	} else {
		path = model_code_at(frames->model, place.module, address);
	}
	g_hash_table_insert(frames->paths, GSIZE_TO_POINTER(frame), (void *) path);
	return path;
}

/* As pthread_mutex_lock() passes the call on to its namesake, or to pthread_mutex_trylock(). */
static bool passes_on(struct frames *frames, uint64_t wrapper, uint64_t callee)
{
	const char *ours = path_of(frames, wrapper)->functions[0]->name;
	const char *theirs = path_of(frames, callee)->functions[0]->name;

	ours += strspn(ours, "_");
	theirs += strspn(theirs, "_");

	const char *last_word = strrchr(ours, '_');
	g_autofree char *stem = last_word ? g_strndup(ours, last_word + 1 - ours) : g_strdup(ours);

	return g_str_has_prefix(theirs, stem);
}

/*
 * The index of the frame at which the thread turned to work for Threadline, or COUNT. Our frames
 * are no overhead if they only led to the program's code, as those that start a thread do.
 */
static guint find_overhead(struct frames *frames, const uint64_t *words, guint count)
{
	guint found = count, end = count;

	for (;;) {
		while (end > 0 && origin_of(frames, words[end - 1]) == ORIGIN_SYSTEM)
			end--;

		guint first = end;

		while (first > 0 && origin_of(frames, words[first - 1]) == ORIGIN_OURS)
			first--;
		if (first == end)
			return found;
		if (end < count && passes_on(frames, words[first], words[end]))
			return found;
		found = end = first;
	}
}

void frames_resolve(struct frames *frames, const GArray *array, struct sample_event *sample)
{
	const uint64_t *words = (const uint64_t *) array->data;
	guint count = array->len;

	/* A patched function returns to our stub, which did not call it, and hides its callers. */
	if (!sample->rooted && count > 1 && origin_of(frames, words[0]) == ORIGIN_OURS) {
		words++;
		count--;
	}

	guint end = find_overhead(frames, words, count);
	GPtrArray *functions = frames->functions;
	struct model *model = frames->model;

	g_ptr_array_set_size(functions, 0);
	for (guint i = 0; i < end; i++) {
		if (origin_of(frames, words[i]) == ORIGIN_OURS)
			continue;

		const struct call_path *path = path_of(frames, words[i]);

		for (uint32_t level = 0; level < path->depth; level++)
			g_ptr_array_add(functions, (void *) path->functions[level]);
	}
	sample->overhead = end < count;
	if (sample->overhead)
		g_ptr_array_add(functions, (void *) model_overhead(model));
	else if (functions->len == 0)
		g_ptr_array_add(functions,
				(void *) model_function_named(
					model, sample->in_kernel ? "[kernel]" : "??", NULL, 0));
	sample->stack = model_path(model, (const struct function *const *) functions->pdata,
				   functions->len);
}
