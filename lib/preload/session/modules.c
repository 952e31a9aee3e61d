/* SPDX-License-Identifier: MIT */
/* Keeps the list of modules, and tells the sessions of each before any of its calls. */
#include "lib/preload/session/modules.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/elf/elf.h"
#include "lib/preload/elf/runtime.h"
#include "lib/preload/output/output.h"
#include "lib/preload/patch/outcomes.h"
#include "lib/preload/session/carried.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/session/muted.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/thread.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define EXECUTABLE_LINK "/proc/self/exe"

/* std::thread keeps the function after its arguments. Nothing says how large those are. */
#define STATE_WORDS_MAX 64
#define SMALLEST_PAGE_SIZE 4096
/* In the virtual table of std::thread::_State, after the two destructors. */
#define RUN_SLOT 2

struct module {
	struct module *next;
	enum {
		MODULE_NEW,
		MODULE_PRESENT,
		MODULE_MISSING
	} state;
	bool instrumented;
	demangler *demangle;   /* that it exports, or NULL */
	const char *untraced;  /* why some of its calls are missing; or "" */
	struct elf_image file; /* while it is new, if it is needed */
	struct carried carried;
	struct module_facts facts;
};

struct lock scan_lock = { .rank = RANK_SCAN }, module_lock = { .rank = RANK_MODULES };
static struct module *modules, **list_end = &modules;
/* As of the last scan: the loader's counts, and the length of its list. */
static unsigned long long loads, unloads;
static size_t object_count;
/* The last scan passed over an object, so the length of the list does not tell what is new. */
static bool one_was_loading;
static bool may_have_strays;

struct scan {
	bool locked, full;
	enum head_start foreign;
	size_t seen;
	struct module *next; /* the first not yet found: both lists are in order of loading */
};

/* A file with no path is loaded through /proc, whose link still says what it was called. */
static void find_path(const char *name, char path[PATH_MAX])
{
	if (realpath(name, path))
		return;

	ssize_t length = readlink(name, path, PATH_MAX - 1);

	if (length > 0 && *path == '/')
		path[length] = '\0';
	else
		*(char *) mempcpy(path, name, strnlen(name, PATH_MAX - 1)) = '\0';
}

static void examine(struct module *module, const struct elf_object *object,
		    enum head_start head_start)
{
	bool has_no_path = !*object->name && strstr(module->facts.path, " (deleted)");
	/* The files that a program starts with are seldom gone by its end, and are often large. */
	bool is_fleeting = process_has_started() || has_no_path;

	module->instrumented = elf_imports(object, ENTRY_HOOK);
	module->demangle = elf_export(object, "__cxa_demangle");

	bool is_patched = outcomes_has_sites(object->extent.low);
	bool is_traced = module->instrumented || is_patched;

	if (is_fleeting || (is_traced && config.pattern_count))
		module->file = elf_file_map(object, has_no_path     ? EXECUTABLE_LINK
						    : *object->name ? object->name
								    : module->facts.path);
	module->untraced = is_patched ? "" : hooks_claim(object, module->file, head_start);
	if (is_fleeting && is_traced)
		carried_init(&module->carried, module->file);
}

static void add(const struct elf_object *object, const char *build_id, enum head_start head_start)
{
	char resolved[PATH_MAX];
	const char *path = *object->name ? object->name : process_facts()->executable;

	/* The vDSO has a name but no file. */
	if (!strchr(path, '/'))
		return;
	if (*object->name) {
		find_path(object->name, resolved);
		path = resolved;
	}

	struct module *module = pool_alloc(sizeof(*module));

	if (!module)
		return;
	*module = (struct module){ .facts = { .start = object->extent.low,
					      .size = object->extent.size,
					      .bias = object->bias } };
	memcpy(module->facts.build_id, build_id, strlen(build_id));
	memcpy(module->facts.path, path, strnlen(path, FACTS_PATH_MAX - 1));
	examine(module, object, head_start);
	*list_end = module;
	list_end = &module->next;
}

static bool find(struct scan *scan, const struct elf_object *object, const char *build_id)
{
	for (struct module *module = scan->next; module; module = module->next) {
		if (module->state == MODULE_MISSING && module->facts.start == object->extent.low &&
		    module->facts.size == object->extent.size &&
		    strcmp(module->facts.build_id, build_id) == 0) {
			module->state = MODULE_PRESENT;
			while (scan->next && scan->next->state != MODULE_MISSING)
				scan->next = scan->next->next;
			return true;
		}
	}
	return false;
}

static void compare_object(struct scan *scan, const struct elf_object *object,
			   enum head_start head_start)
{
	char build_id[2 * FACTS_BUILD_ID_MAX + 1];
	struct dl_find_object found;

	elf_build_id(object, build_id);
	if (find(scan, object, build_id))
		return;
	/* Another thread's dlopen() has not relocated it yet. Its start code will bring us back. */
	if (process_has_started() && _dl_find_object((void *) object->extent.low, &found) != 0)
		one_was_loading = true;
	else
		add(object, build_id, head_start);
}

static void compare_foreign(const struct elf_object *object, void *data)
{
	struct scan *scan = data;

	hooks_stand_in(object);
	if (elf_imports(object, ENTRY_HOOK) || elf_export(object, ENTRY_HOOK))
		compare_object(scan, object, scan->foreign);
}

/* False if nothing has changed. */
static bool begin_scan(struct scan *scan, const struct dl_phdr_info *info, bool has_namespaces)
{
	lock_acquire(&module_lock);
	scan->locked = true;
	if (loads == info->dlpi_adds && unloads == info->dlpi_subs && !one_was_loading)
		return false;
	scan->full = unloads != info->dlpi_subs || one_was_loading || has_namespaces;
	one_was_loading = false;
	loads = info->dlpi_adds;
	unloads = info->dlpi_subs;
	scan->next = scan->full ? modules : NULL;
	for (struct module *module = scan->next; module; module = module->next)
		module->state = MODULE_MISSING;
	return true;
}

/* Runs under the loader's list lock, which comes before ours in the order. */
static int compare(struct dl_phdr_info *info, size_t size, void *data)
{
	struct scan *scan = data;
	struct elf_object object;

	(void) size;
	if (!scan->locked) {
		elf_object_init(&object, info);
		if (!begin_scan(scan, info, elf_has_other_namespaces(&object)))
			return 1;
		elf_walk_other_namespaces(&object, compare_foreign, scan);
	}
	/* The loader adds at the end of its list. */
	if (++scan->seen <= object_count && !scan->full)
		return 0;
	object_count = scan->seen;
	elf_object_init(&object, info);
	compare_object(scan, &object, RAN_NOTHING);
	return 0;
}

static bool remove_missing(void)
{
	bool any = false;

	for (list_end = &modules; *list_end;) {
		struct module *module = *list_end;

		if (module->state != MODULE_MISSING) {
			list_end = &module->next;
			continue;
		}
		/* Its calls must reach the trace while its addresses still mean its functions. */
		if (!any)
			threads_flush(ANY_THREAD);
		any = true;
		EMIT(module_unload, .pid = process_facts()->pid, .start = module->facts.start);
		filter_forget((struct range){ module->facts.start, module->facts.size });
		muted_forget((struct range){ module->facts.start, module->facts.size });
		outcomes_forget(module->facts.start);
		runtime_forget();
		carried_deinit(&module->carried);
		*list_end = module->next;
		pool_free(module, sizeof(*module));
	}
	return any;
}

static void announce(const struct module *module, enum event_id id)
{
	const struct module_facts *facts = &module->facts;

	output_emit(id, &(struct module_fields){
				.pid = process_facts()->pid,
				.start = facts->start,
				.size = facts->size,
				.bias = facts->bias,
				.build_id = facts->build_id,
				.path = facts->path,
				.symbols = module->carried.id,
				.untraced = module->untraced,
			});
	carried_send(&module->carried);
}

static bool announce_new(struct module *first, demangler *demangle)
{
	bool any = false;

	for (struct module *module = first; module; module = module->next) {
		if (module->state != MODULE_NEW)
			continue;
		module->state = MODULE_PRESENT;
		any = true;
		if (config.pattern_count)
			filter_learn(&module->facts, module->file, module->instrumented, demangle);
		elf_file_unmap(&module->file);
		debug_log("module %s", module->facts.path);
		announce(module, EVENT_module_load);
	}
	return any;
}

void modules_scan(enum head_start foreign)
{
	lock_acquire(&scan_lock);

	demangler *demangle = config.pattern_count ? elf_first_export("__cxa_demangle") : NULL;
	struct module **old_end = list_end;
	struct scan scan = { .foreign = foreign };

	dl_iterate_phdr(compare, &scan);

	bool changed = scan.full && remove_missing();

	changed |= announce_new(scan.full ? modules : *old_end, demangle);
	lock_release(&module_lock);
	if (changed)
		tracer_note_modules_changed();
	lock_release(&scan_lock);
}

void modules_drop(struct range addresses)
{
	for (struct module *module = modules; module; module = module->next)
		if (module->facts.start < addresses.low + addresses.size &&
		    addresses.low < module->facts.start + module->facts.size)
			module->state = MODULE_MISSING;
	one_was_loading |= remove_missing();
}

void modules_expect_strays(void)
{
	STORE(may_have_strays, true);
}

bool modules_may_have_strays(void)
{
	return LOAD(may_have_strays);
}

void modules_dump(bool first)
{
	lock_acquire(&module_lock);
	/* A forked child has the sessions of its parent. */
	if (!first)
		carried_forget_sent();
	filter_dump();
	outcomes_announce(true);
	for (const struct module *module = modules; module; module = module->next)
		announce(module, first ? EVENT_module_load : EVENT_statedump_module);
	lock_release(&module_lock);
}

static const struct module *module_at(uintptr_t address)
{
	const struct module *module = modules;

	while (module &&
	       !range_holds((struct range){ module->facts.start, module->facts.size }, address))
		module = module->next;
	return module;
}

void modules_describe_callable(struct thread_facts *facts, const void *argument)
{
	const uintptr_t *words = argument;
	/* The object may be smaller, but its page is there. */
	size_t count =
		(SMALLEST_PAGE_SIZE - (uintptr_t) words % SMALLEST_PAGE_SIZE) / sizeof(*words);

	lock_acquire(&module_lock);

	const struct module *starter = module_at(facts->start_routine);

	if (starter && strstr(starter->facts.path, "/libstdc++.so") && words && module_at(*words)) {
		facts->callable[facts->callable_count++] = ((const uintptr_t *) *words)[RUN_SLOT];
		for (size_t i = 1; i < min_size(count, STATE_WORDS_MAX) &&
				   facts->callable_count < FACTS_CALLABLE_MAX;
		     i++)
			if (module_at(LOAD(words[i])))
				facts->callable[facts->callable_count++] = LOAD(words[i]);
	}
	lock_release(&module_lock);
}

static void learn_again(const struct module *module, demangler *demangle)
{
	const struct module_facts *facts = &module->facts;
	struct elf_image file = elf_file_map_later(facts->size, facts->build_id, facts->path);

	/* A server's file is often replaced while it runs. */
	if (!file.bytes)
		file = elf_file_map_later(facts->size, facts->build_id, EXECUTABLE_LINK);
	filter_learn(facts, file, module->instrumented, demangle);
	elf_file_unmap(&file);
}

void modules_learn_filters_again(void)
{
	demangler *demangle = NULL;

	for (const struct module *module = modules; module && !demangle; module = module->next)
		demangle = module->demangle;
	for (const struct module *module = modules; module; module = module->next)
		if (module->instrumented || outcomes_has_sites(module->facts.start))
			learn_again(module, demangle);
}
