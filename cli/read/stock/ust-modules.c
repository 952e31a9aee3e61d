/* SPDX-License-Identifier: MIT */
/* The executables and libraries that LTTng-UST itself reports, in its state dump and on dlopen. */
#include "cli/read/decoder/decoder.h"

enum {
	BASE,
	SIZE,
	PATH,
	IS_PIC,
	HAS_BUILD_ID,
	BUILD_ID
};

#define MODULE_FIELDS "baddr", "memsz", "path", "is_pic", "has_build_id", "build_id"

/* A module whose build id comes in the next event. */
struct pending {
	uint64_t start, size, bias;
	const char *path;
};

struct ust_modules {
	struct model *model;
	GHashTable *pending; /* by process */
};

/* These events come from LTTng's own thread, which is not worth creating. */
static struct process *process_of(struct ust_modules *self, const struct event *event)
{
	struct host *host = event->trace->host;
	const struct thread *thread = event->vtid != ID_UNKNOWN
					      ? model_find_thread(host, event->vtid)
					      : trace_running(event->trace, event->cpu);

	if (event->vpid == ID_UNKNOWN && thread)
		return thread->process;
	return model_process(self->model, host, event->vpid);
}

static void map_pending(struct ust_modules *self, struct process *process, const char *build_id)
{
	const struct pending *module = g_hash_table_lookup(self->pending, process);

	if (!module)
		return;
	model_map(self->model, process, module->start, module->size, module->bias,
		  &(struct module){ .path = module->path, .build_id = build_id });
	g_hash_table_remove(self->pending, process);
}

static bool expects_build_id(const struct event *event)
{
	g_autofree char *name =
		g_strdup_printf("%.*s:build_id", (int) strcspn(event->name, ":"), event->name);

	return event_uint(event, HAS_BUILD_ID) && trace_declares(event->trace, name);
}

static bool on_load(void *state, const struct event *event)
{
	struct ust_modules *self = state;
	struct process *process = process_of(self, event);
	bool fixed = event_has(event, IS_PIC) && !event_uint(event, IS_PIC);
	struct pending module = { .start = event_uint(event, BASE),
				  .size = event_uint(event, SIZE),
				  .bias = fixed ? 0 : event_uint(event, BASE),
				  .path = model_intern(self->model, event_string(event, PATH)) };

	map_pending(self, process, NULL);
	if (module.size == 0)
		return true;
	g_hash_table_insert(self->pending, process, g_memdup2(&module, sizeof(module)));
	if (!expects_build_id(event))
		map_pending(self, process, NULL);
	return true;
}

static bool on_build_id(void *state, const struct event *event)
{
	struct ust_modules *self = state;
	struct process *process = process_of(self, event);
	const struct pending *module = g_hash_table_lookup(self->pending, process);
	g_autofree char *build_id = event_hex(event, BUILD_ID);

	map_pending(self, process,
		    module && module->start == event_uint(event, BASE) ? build_id : NULL);
	return true;
}

static bool on_unload(void *state, const struct event *event)
{
	model_unmap(process_of(state, event), event_uint(event, BASE));
	return true;
}

static bool on_other(void *state, const struct event *event)
{
	map_pending(state, process_of(state, event), NULL);
	return true;
}

static void *create(struct model *model)
{
	struct ust_modules *self = g_new0(struct ust_modules, 1);

	self->model = model;
	self->pending = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return self;
}

static void destroy(void *state)
{
	struct ust_modules *self = state;

	g_hash_table_unref(self->pending);
	g_free(self);
}

static const struct event_handler handlers[] = {
	{ "lttng_ust_statedump:bin_info", on_load, { MODULE_FIELDS } },
	{ "lttng_ust_statedump:build_id", on_build_id, { MODULE_FIELDS } },
	{ "lttng_ust_statedump:*", on_other, { NULL } },
	{ "lttng_ust_lib:load", on_load, { MODULE_FIELDS } },
	{ "lttng_ust_lib:build_id", on_build_id, { MODULE_FIELDS } },
	{ "lttng_ust_lib:unload", on_unload, { MODULE_FIELDS } },
	{ "lttng_ust_lib:*", on_other, { NULL } },
	/* dlclose need not unload, so only lttng_ust_lib:unload removes a module. */
	{ "lttng_ust_dl:dl*open", on_load, { MODULE_FIELDS } },
	{ "lttng_ust_dl:build_id", on_build_id, { MODULE_FIELDS } },
	{ "lttng_ust_dl:*", on_other, { NULL } },
	{ 0 },
};

const struct decoder ust_modules_decoder = {
	.handlers = handlers,
	.create = create,
	.destroy = destroy,
};
