/* SPDX-License-Identifier: MIT */
/*
 * The event model: readers tell it what they find, and it tells one sink. It keeps the threads,
 * processes and functions, and is the only place that rebuilds call stacks. One model serves one
 * pass over a trace.
 */
#pragma once

#include "cli/model/objects.h"
#include "cli/model/resolver.h"
#include "cli/model/sink.h"
#include "cli/util/completeness.h"

/* Deeper stacks are not believed: this bounds what damaged input can make us allocate. */
#define MODEL_MAX_DEPTH (1u << 22)

/* A recording filter that was in force. */
struct trace_filter {
	const char *name;  /* as the option */
	const char *value; /* empty if it takes none */
	bool matched;      /* false for a pattern that matched no function in any process */
};

/* The calls of a function on a thread that --light has counted, and not timed. */
struct muted_calls {
	struct thread *thread;
	const struct function *function;
	uint64_t calls;
};

/* One file's functions under --patch or --libcalls: the most of each kind in any process. */
struct patched_module {
	const char *path;
	uint32_t traced, left_alone;
	const char *problem; /* why some process left all of it alone; or NULL */
};

/* A call that took longer than --trigger-slow allowed. The trace may lack its beginning. */
struct trigger_call {
	const struct function *function; /* NULL if there was none */
	const struct thread *thread;
	int64_t end_ns, duration_ns;
};

struct model {
	struct sink *sink;
	struct resolver *resolver; /* or NULL */

	/* In order of id; thread N is at index N - 1. */
	GPtrArray *hosts, *processes, *threads, *functions, *modules, *stacks;
	GArray *filters;   /* of struct trace_filter */
	GHashTable *muted; /* a set of struct muted_calls; or NULL */
	bool any_muted;    /* also outside the selection */

	int64_t end_ns;             /* the latest time seen */
	uint64_t lost_events;       /* that LTTng or the kernel discarded; at least 1 for any gap */
	uint64_t dropped_calls;     /* that the library counted but could not record */
	uint64_t lost_calls;        /* known to be missing from gaps */
	uint64_t silent_programs;   /* were started under `record`, and never told of themselves */
	const char *silent_program; /* the path of one of those, or NULL */
	bool lost_calls_unknown;    /* some loss of calls could not be counted */
	uint64_t batches;           /* of packed calls, that were read */
	uint64_t samples;           /* that were read, whatever is selected */
	uint64_t lost_samples;      /* that the kernel had no room for */
	bool sampled;               /* even if no sample was taken */
	bool samples_lack_kernel;   /* only time in user space was sampled */
	bool has_sched;             /* some thread has POINT_SCHED events */
	bool skipped_damage;        /* see `names_skipped` in struct sink */
	enum completeness completeness;
	struct trigger_call trigger; /* the latest */

	/* The model's own. */
	GStringChunk *strings;
	GHashTable *patched;
	GHashTable *function_set, *module_set, *path_set, *carried_set;
	GPtrArray *holding;
	GTree *stubs; /* first address -> size */
	int64_t next_release_ns;
};

struct model *model_create(struct sink *sink, struct resolver *resolver);
/* After the last event: delivers what is held back and leaves every open frame as CALL_OPEN. */
void model_finish(struct model *model);
void model_destroy(struct model *model);
typedef struct model Model;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_destroy)

/* A copy that lasts as long as the model; equal strings share one. NULL stays NULL. */
const char *model_intern(struct model *model, const char *text);
void model_add_filter(struct model *model, const char *name, const char *value, bool matched);

/* Losses (losses.c). */

/* Those that were counted: lost_calls and dropped_calls together. */
uint64_t model_missing_calls(const struct model *model);
/* Whether any call is missing, counted or not. */
bool model_lacks_calls(const struct model *model);
/* The same, or any other event. */
bool model_has_losses(const struct model *model);
/* As in "1,234 calls lost" or "nothing lost"; to be freed. */
char *model_describe_losses(const struct model *model);

/* Hosts, processes and threads (threads.c). Readers set the plain facts directly. */

/* Hosts are told apart by CLOCK_UUID, or by NAME if that is NULL. */
struct host *model_host(struct model *model, const char *name, const char *clock_uuid);
/* The latest process with this pid, created if there is none. */
struct process *model_process(struct model *model, struct host *host, int64_t pid);
/* The same, but a new one if that has ended. */
struct process *model_process_born(struct model *model, struct host *host, int64_t pid);
/* Leaves the open frames of its threads as CALL_OPEN, and ends them. */
void model_process_end(struct model *model, struct process *process, int64_t time_ns);

/* The latest thread with this tid, even one that has ended; or NULL. */
struct thread *model_find_thread(struct host *host, int64_t tid);
/* The same, created if there is none. PID may be ID_UNKNOWN, and be given by a later call. */
struct thread *model_thread(struct model *model, struct host *host, int64_t pid, int64_t tid,
			    int64_t time_ns);
/* For a birth: as model_thread(), but a new thread if the one with this tid has ended. */
struct thread *model_thread_born(struct model *model, struct host *host, int64_t pid, int64_t tid,
				 int64_t time_ns);
/* A thread that no lookup by tid finds, as when a later thread holds its tid already. */
struct thread *model_thread_add(struct model *model, struct process *process, int64_t tid,
				int64_t time_ns);
void model_thread_rename(struct model *model, struct thread *thread, const char *name);
/* Sets parent and ptid; false, with nothing changed, if that would close a cycle. */
bool model_thread_set_parent(struct thread *thread, struct thread *parent);
/* Leaves its open frames as CALL_UNWOUND. A second end is ignored. */
void model_thread_end(struct model *model, struct thread *thread, int64_t time_ns);

/* Functions and address spaces (functions.c). */

/* BUILD_ID may be NULL. */
const struct module *model_module(struct model *model, const struct module *described);
/* [START, START + SIZE) is mapped from now on; BIAS is its address less that in the ELF file. */
void model_map(struct model *model, struct process *process, uint64_t start, uint64_t size,
	       uint64_t bias, const struct module *described);
/* Empty at first. NULL for an ID of 0. */
struct carried_symbols *model_carried_symbols(struct model *model, uint64_t id);
void model_unmap(struct process *process, uint64_t start);
void model_unmap_all(struct process *process);
void model_inherit_mappings(struct process *child, const struct process *parent);
/* The function that holds this address; never NULL. Address 0 gives the unknown function, "??". */
const struct function *model_function_at(struct model *model, struct process *process,
					 uint64_t address);
/* For sources that have names instead of addresses. FILE may be NULL. */
const struct function *model_function_named(struct model *model, const char *name, const char *file,
					    unsigned int line);
/* "symbol" or "symbol+0x40" for an address in a module's data, else NULL. */
const char *model_data_name(struct model *model, struct process *process, uint64_t address);
const struct call_path *model_path(struct model *model, const struct function *const *functions,
				   uint32_t depth);
const struct call_path *model_path_at(struct model *model, struct process *process,
				      const uint64_t *addresses, uint32_t depth);

/* The frames of samples (code.c). */

/* The function that holds an address in a module's file, and those inlined into it there. */
const struct call_path *model_code_at(struct model *model, const struct module *module,
				      uint64_t address);
/* The same for code that a process has generated. All of it that has no name is one function. */
const struct function *model_generated_at(struct model *model, const struct module *module,
					  uint64_t address);
/* What stands in a sample for all frames inside Threadline's own libraries. */
const struct function *model_overhead(struct model *model);
/* What to show above a sample that is not `rooted`. It is in no sample's stack. */
const struct function *model_unknown_callers(struct model *model);

/* Calls (calls.c), on thread->stack. A time before the thread's latest event is moved up to it. */

void model_enter(struct model *model, struct thread *thread, const struct function *function,
		 int64_t time_ns, bool inherited);
/* The same for a call with arguments, which values_append() has put in ARGS. */
void model_enter_with(struct model *model, struct thread *thread, const struct function *function,
		      int64_t time_ns, const GString *args);
/* Adds to the values of the innermost frame, which is about to be left. */
void model_add_values(struct thread *thread, const GString *more);
/* Leaves the innermost frame; does nothing on an empty stack. */
void model_leave(struct model *model, struct thread *thread, int64_t time_ns, enum call_end how);
/*
 * Leaves the innermost frame of FUNCTION, after unwinding the frames inside it. False, with
 * nothing changed, if there is none.
 */
bool model_leave_function(struct model *model, struct thread *thread,
			  const struct function *function, int64_t time_ns, enum call_end how);
/* Leaves frames until DEPTH remain. */
void model_unwind(struct model *model, struct thread *thread, uint32_t depth, int64_t time_ns,
		  enum call_end how);
/* Calls are missing from the thread's latest event until TO_NS: leaves its frames as CALL_GAP. */
void model_gap(struct model *model, struct thread *thread, int64_t to_ns);
/* A new coroutine stack, for model_switch_stack(). */
struct call_stack *model_stack_create(struct model *model, struct process *process);
void model_switch_stack(struct model *model, struct thread *thread, struct call_stack *stack,
			int64_t time_ns);

/* Muted calls (muted.c). */

void model_count_muted(struct model *model, struct thread *thread, const struct function *function,
		       uint64_t calls, int64_t time_ns);
/* A struct muted_calls for each function, with no thread; the most called first. */
GArray *model_muted_functions(const struct model *model);

/* Patched modules (patches.c). */

void model_add_patched(struct model *model, const struct patched_module *module);
/* Code that the library has generated for patches, in whichever process. */
void model_add_stubs(struct model *model, uint64_t start, uint64_t size);
bool model_is_stub(const struct model *model, uint64_t address);
/* A list of struct patched_module, by path. Free only the list. */
GList *model_patched_modules(const struct model *model);

/* Points (points.c). Give them in trace order; the model takes its own references. */

void model_point(struct model *model, struct thread *thread, const struct point *point);
/* Adds to *HOLDS, which may be NULL. Two places in one function count as one. */
void holds_add(GArray **holds, struct hold hold);
/* Sorts HOLDS, which may be NULL, and lends them to the wait. */
void wait_set_holds(struct wait_event *wait, GArray *holds);
