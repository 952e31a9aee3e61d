/* SPDX-License-Identifier: MIT */
/* What the decoder of our own events keeps beside the model, shared by its files. */
#pragma once

#include "cli/model/run.h"
#include "cli/read/ctf/stored.h"
#include "cli/read/decoder/decoder.h"
#include "cli/read/threadline/census.h"
#include "cli/read/threadline/foresight.h"
#include "lib/format/events.h"
#include "lib/format/facts.h"

/* Far more than the counters of two CPUs differ by. */
#define CLOCK_ERROR_NS 1000000

struct traced_process {
	struct process *process;
	const struct trace *trace; /* of its latest process event; NULL if none was seen */
	bool mapped;               /* its modules are known, as far as they ever will be */
	bool overwritten;          /* its old events are, on purpose */
	uint32_t flags;
	uint64_t birth, image_time;
	const char
		*awaited; /* the path of its next program, or "", until that has told of itself */
	int64_t exec_ns;  /* of an exec that has not been seen to fail; or TIME_UNKNOWN */
	int64_t exit_ns;
	GPtrArray *threads; /* of struct traced_thread */
	GHashTable *threads_by_start;
	GString *command;       /* the parts of its text so far; or NULL */
	GHashTable *coroutines; /* the library's number -> struct coroutine */
	uint32_t gaps;          /* so far, in any thread */
};

/* A stack as the library states it. Frames between the outer and the inner ones are not given. */
struct known_stack {
	uint64_t id;
	uint32_t depth, outer, inner;
	const uint64_t *addresses;
};

struct packed_stream {
	bool known;     /* next_batch is valid */
	bool has_batch; /* the stack is as the batch before next_batch left it */
	uint64_t next_batch;
	bool calls_known;
	uint64_t calls;       /* the library's count of entries, as far as they have been read */
	uint32_t last_length; /* how much of that batch was read; it may come again, longer */
};

/* A stored batch that has not been read, and may never be. */
struct put_off_batch {
	const struct trace *trace; /* NULL if there is none */
	uint64_t clock;
	struct calls_fields fields;
	struct stored_batch stored;
	struct batch_header header;
	bool listed; /* the thread is in `putting_off` */
};

/* Of a thread's batches that wait for a round of the workers. */
struct waiting_batches {
	bool any;
	uint64_t sequence; /* of the last */
	int64_t until_ns;  /* they will not take the thread past this */
};

struct direct_stream {
	struct traced_thread *speaker; /* a vfork child whose events carry this thread's context */
	bool counted;                  /* `events` is known */
	bool broken;    /* events are known to be missing since the last checkpoint */
	bool proven;    /* a checkpoint has checked some events since the last gap */
	bool after_gap; /* nothing has happened since the last gap */
	uint64_t events;
	int64_t checked_ns;
	GArray *held; /* events kept back until a checkpoint shows that none is missing */
	struct announced_values *values; /* for the next entry or exit; or NULL */

	/* A threadline:restack announces made-up exits and entries; these are still to come. */
	uint32_t exits_left, entries_left;
	uint64_t stack;
};

struct creator_key {
	int64_t pid, tid;
	uint64_t start_time; /* or 0 */
};

struct traced_thread {
	struct thread *thread;
	struct traced_process *owner;
	uint64_t start_time; /* as the library gives it; 0 until then */
	struct creator_key creator;
	const struct call_path *spawned_at; /* for its next child process */
	bool seeks_function; /* a run-time has started it, and only its calls can tell for what */
	const struct module *starter; /* that made its std::thread; or NULL */
	bool in_uncounted_gap;
	bool pauses_known;
	uint32_t pauses;
	int64_t stated_ns;  /* when the library last gave its whole stack; or 0 */
	GArray *frames;     /* a stack that is arriving in parts */
	GArray *tallies;    /* the latest counts, by number; or NULL */
	bool tallies_count; /* what they gain from now on was called within the trace */
	GArray *holds; /* for the wait that began at holds_time, whose event comes next; or NULL */
	uint64_t holds_time;
	struct packed_stream packed;
	struct put_off_batch put_off;
	struct waiting_batches waiting;
	struct direct_stream direct;
};

struct traced_trace {
	bool seen, has_process; /* an event of it has described one */
	bool packed, has_dump, has_restack, has_stack, has_modules; /* which events it declares */
	int64_t lost_until_ns; /* the end of its latest loss, or TIME_UNKNOWN */
};

struct threadline {
	struct model *model;
	GPtrArray *processes, *threads; /* by the model's ids; NULL where we know nothing */
	GArray *traces;
	GArray *scratch;
	struct census *census;
	struct first_dumps *first_dumps; /* made on first use */
	struct rounds *rounds;           /* made on first use */
	GPtrArray *putting_off;          /* of struct traced_thread */
	GHashTable *data_names;          /* of the objects that threads wait on */
	uint32_t newest_version;
	bool any_gap;
	bool any_repeats; /* see event_is_repeated() */
	bool any_spooled; /* a collector has emitted the calls, and any direct ones repeat them */
	bool any_foreign_hooks;
	uint64_t uncounted_gaps; /* threads that lack calls, of which it is not known how many */
	bool plain;              /* see reading_is_plain() */
	struct function_cache functions;
};

/* state.c */
struct traced_trace *traced_trace(struct threadline *self, const struct trace *trace);
struct traced_process *traced_process(struct threadline *self, struct process *process);
struct traced_thread *traced_thread(struct threadline *self, struct thread *thread);
/* The process or thread with these ids on the event's host. */
struct traced_process *named_process(struct threadline *self, const struct event *event,
				     int64_t pid);
struct traced_thread *named_thread(struct threadline *self, const struct event *event, int64_t pid,
				   int64_t tid);
/*
 * True for an event of a process that was running when the session started, and has not yet given
 * its state dump. Such events are skipped: the dump gives the same facts, with the modules first.
 */
bool comes_before_dump(struct threadline *self, const struct event *event, int64_t pid);
void traced_process_free(void *process);
void traced_thread_free(void *thread);

/* processes.c and threads.c */
bool on_process(struct threadline *self, const struct event *event,
		const struct process_fields *fields, bool is_start);
bool on_module(struct threadline *self, const struct event *event,
	       const struct module_fields *fields);
bool on_module_unload(struct threadline *self, const struct event *event,
		      const struct module_unload_fields *fields);
bool on_lttng_module(void *state, const struct event *event);
bool on_spawn(struct threadline *self, const struct event *event,
	      const struct process_spawn_fields *fields);
bool on_command(struct threadline *self, const struct event *event,
		const struct process_command_fields *fields);
bool on_exec(struct threadline *self, const struct event *event,
	     const struct process_exec_fields *fields);
bool on_process_exit(struct threadline *self, const struct event *event,
		     const struct process_exit_fields *fields);
bool on_fault(struct threadline *self, const struct event *event,
	      const struct fault_fields *fields);
/* Applies an exec or exit that is still pending. */
void process_settle(struct threadline *self, struct traced_process *process);

bool on_thread_start(struct threadline *self, const struct event *event,
		     const struct thread_fields *fields);
bool on_thread_dump(struct threadline *self, const struct event *event,
		    const struct thread_fields *fields);
bool on_thread_name(struct threadline *self, const struct event *event,
		    const struct thread_name_fields *fields);
bool on_thread_end(struct threadline *self, const struct event *event,
		   const struct thread_end_fields *fields);

/* For a creator in another process, whose state dump may have come later. */
void thread_find_creator_again(struct threadline *self, struct traced_thread *thread);

/* first-dumps.c */
void first_dumps_note_process(const struct event *event, const struct process_fields *fields);
void first_dumps_note_module(const struct event *event, const struct module_fields *fields);
/* Describes a process of which nothing is known at EVENT, if a later state dump can. */
void first_dumps_apply(struct threadline *self, const struct event *event, int64_t pid);
void first_dumps_destroy(struct first_dumps *dumps);

/* runs.c */
/* Sets what a new thread runs, as far as its start tells. */
void runs_describe(struct threadline *self, struct traced_thread *thread, struct words callable);
/* For the first batch of a thread that has `seeks_function`. */
void runs_look_in_batch(struct threadline *self, struct traced_thread *thread,
			const struct trace *trace, const struct calls_fields *fields);

/* checkpoints.c */
bool on_tallies(struct threadline *self, const struct event *event,
		const struct tallies_fields *fields);
bool on_stack(struct threadline *self, const struct event *event,
	      const struct stack_fields *fields);

/* stacks.c */
/* Makes the model agree with STACK: missing frames are inherited, and extra ones end in a gap. */
void stack_assert(struct threadline *self, struct traced_thread *thread,
		  const struct known_stack *stack, int64_t time_ns);
void stack_gap(struct threadline *self, struct traced_thread *thread, int64_t to_ns);
/* True if the thread has run unrecorded since this was last asked. */
bool stack_was_paused(struct traced_thread *thread, uint32_t pauses);

/* waits.c */
bool on_wait(struct threadline *self, const struct event *event, const struct wait_fields *fields);
bool on_wait_pending(struct threadline *self, const struct event *event,
		     const struct wait_pending_fields *fields);
bool on_wait_holders(struct threadline *self, const struct event *event,
		     const struct wait_holders_fields *fields);
GHashTable *data_names_create(void);

/* packed.c */
bool on_calls(struct threadline *self, const struct event *event,
	      const struct calls_fields *fields);
/* Reads the batch of an event at CLOCK: from STORED, unless that is NULL. */
void packed_read(struct threadline *self, struct traced_thread *thread, const struct trace *trace,
		 uint64_t clock, const struct calls_fields *fields,
		 const struct stored_batch *stored);
/* The same for one that a worker has fetched, and found runs in. */
void packed_read_foreseen(struct threadline *self, struct traced_thread *thread, uint64_t clock,
			  const struct calls_fields *fields, struct foresight *foresight);
/* No record of a batch counts as later than this clock value. */
uint64_t packed_latest(const struct batch_header *header, uint64_t clock,
		       const struct calls_fields *fields);
/* NEXT_BATCH should come next; if another was expected, the thread has a gap. */
void packed_expect(struct threadline *self, struct traced_thread *thread, uint64_t next_batch,
		   int64_t time_ns);

/* The thread had made CALLS calls by now, which tells how many a gap held.
 * An event of format version 1 has neither a count nor a TIME. */
void packed_count(struct threadline *self, struct traced_thread *thread, uint64_t calls,
		  uint64_t time);

/* The thread has sent all of its CALLS. If LTTng has discarded some at their end, that is a gap. */
void packed_expect_calls(struct threadline *self, struct traced_thread *thread, uint64_t calls,
			 const struct event *event);

/* skipping.c */
/* Deals with the thread's batch before. False if the event's own is to be read now. */
bool skipping_put_off(struct threadline *self, struct traced_thread *thread,
		      const struct event *event, const struct calls_fields *fields);
void skipping_catch_up(struct threadline *self);

/* rounds.c */
/* False if the event's batch cannot wait for a round. Those that were waiting have then been read.
 */
bool rounds_put_off(struct threadline *self, struct traced_thread *thread,
		    const struct event *event, const struct calls_fields *fields);
void rounds_catch_up(struct threadline *self);
/* Gives the sink the workers' sums. */
void rounds_finish(struct rounds *rounds);

/* direct.c */
/* Of LTTng's func_entry and func_exit, which the library emits too. */
#define DIRECT_FIELDS "addr", "call_site"
bool on_direct_entry(void *state, const struct event *event);
bool on_direct_exit(void *state, const struct event *event);
bool on_values(struct threadline *self, const struct event *event,
	       const struct values_fields *fields);
bool on_restack(struct threadline *self, const struct event *event,
		const struct restack_fields *fields);
/* The thread has had EVENTS direct events by now. True if the stack that they built is stale. */
bool direct_check(struct threadline *self, struct traced_thread *thread, const struct event *event,
		  uint64_t events);
/* The thread has no more checkpoints to come, so the events kept back for one count as lost. */
void direct_give_up(struct threadline *self, struct traced_thread *thread, int64_t time_ns);

static inline const struct function *function_at(struct threadline *self, struct process *process,
						 uint64_t address)
{
	return function_cache_find(&self->functions, self->model, process, address);
}
