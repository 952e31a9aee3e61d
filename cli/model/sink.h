/* SPDX-License-Identifier: MIT */
/*
 * The neutral events, as analyses and writers receive them.
 *
 * Each thread's events come in order of time, whatever their kind. Between threads there is no
 * order: one may run ahead of another. Every enter has its leave, innermost first on each stack.
 * What a callback is given by pointer, other than the objects of objects.h, is gone after it.
 */
#pragma once

#include "cli/model/objects.h"

enum call_end {
	CALL_RETURNED,
	CALL_UNWOUND, /* longjmp, exception, thread exit, exec */
	CALL_OPEN,    /* still running when the trace, or its process, ends */
	CALL_GAP, /* its end was lost: the time given is the last at which it was seen running */
};

enum cpu_state {
	CPU_RUNNING,
	CPU_PREEMPTED, /* runnable, and waiting for a CPU */
	CPU_BLOCKED,
	CPU_UNKNOWN, /* records were lost, or the thread is gone */
};

/* The thread is in this state from now until its next such event. */
struct sched_event {
	enum cpu_state state;
	int cpu; /* that it takes or leaves, or ID_UNKNOWN */
};

enum link_kind {
	LINK_WAKEUP, /* seen by the kernel */
	LINK_MESSAGE,
};

/* An arrow to another thread, delivered in the sender's order at the time of sending. */
struct link_event {
	enum link_kind kind;
	struct thread *to;
	int64_t received_ns; /* or TIME_UNKNOWN */
	int cpu, to_cpu;     /* or ID_UNKNOWN */
	const char *label;   /* from model_intern(), or NULL */
};

/* For how long, during one wait, a thread held the lock and then let it go in one stack. */
struct hold {
	struct thread *thread; /* NULL for several that are not told apart */
	int64_t ns;
	const struct call_path *stack; /* or NULL */
};

/* A blocking wait, delivered when it ends, or when a state dump finds it in progress. */
struct wait_event {
	const char *kind; /* "mutex", "rwlock", "cond", "semaphore", "barrier" or "join" */
	uint64_t address;
	const char *name; /* from model_intern(): "big_lock", "pool+0x40"; NULL on the heap */
	int64_t start_ns; /* may be negative */
	bool ongoing;     /* then `by` is the thread that holds the object */
	bool timed_out;
	const struct call_path *stack;    /* or NULL */
	struct thread *by;                /* who ended it, or NULL */
	int64_t by_ns;                    /* when, or TIME_UNKNOWN */
	const struct call_path *by_stack; /* or NULL */
	/* Of struct hold, the longest first; or NULL. A sink that keeps it takes a reference. */
	GArray *holds;
	struct hold longest_hold; /* a copy of the first; else all 0 */
};

/* Any other event of a thread, such as the program's own tracepoint. */
struct mark_event {
	const char *name; /* from model_intern() */
	int cpu;          /* or ID_UNKNOWN */
	GVariant *fields; /* a{sv} in declared order, of x, t, d, s, av and a{sv}; or NULL */
};

/*
 * Where a running thread was found. It stands for PERIOD_NS of the thread's CPU time, as an
 * estimate: it is no call, and tells nothing of when a function began or ended.
 */
struct sample_event {
	const struct call_path *stack; /* never empty; an inlined function has its own frame */
	const struct function *unknown_callers; /* to show above it unless `rooted`; the model's */
	int64_t period_ns;
	bool rooted;    /* the stack was unwound to its root; else outer frames are missing */
	bool in_kernel; /* on behalf of the innermost function */
	bool overhead;  /* in Threadline's own code: the stack ends with model_overhead() */
};

enum point_kind {
	POINT_SCHED,
	POINT_LINK,
	POINT_WAIT,
	POINT_MARK,
	POINT_SAMPLE, /* goes to the sink's `sample`, never to its `point` */
};

/* Whatever happens to a thread at one instant, apart from calls. */
struct point {
	enum point_kind kind;
	int64_t time_ns;
	union {
		struct sched_event sched;
		struct link_event link;
		struct wait_event wait;
		struct mark_event mark;
		struct sample_event sample;
	};
};

/*
 * For drawing: from when a sample stands for its thread, whose previous one was at LAST_NS. That is
 * LAST_NS itself, unless the thread did not run all the while.
 */
static inline int64_t sample_start_ns(const struct point *point, int64_t last_ns)
{
	int64_t period_ns = MAX(point->sample.period_ns, 0);

	last_ns = MIN(last_ns, point->time_ns);
	return point->time_ns - last_ns - period_ns / 2 > period_ns ? point->time_ns - period_ns
								    : last_ns;
}

struct time_span {
	int64_t from_ns, to_ns;
};

/* The less a sink needs, the more batches a reader may skip. */
enum sink_needs {
	NEEDS_EVERY_FUNCTION, /* with the same id, whatever is selected */
	NEEDS_SELECTED_CALLS,
	/*
	 * And which functions are open after them. Frames that ended among skipped calls are left
	 * as CALL_GAP, though there is no gap, and those that began there are inherited.
	 */
	NEEDS_NUMBER_OF_CALLS,
};

struct sink;
struct call_run;
struct share_ops;

/* Any of these may be NULL. */
struct sink_ops {
	/* Before all else of this thread. Most of its facts are still to come. */
	void (*thread_seen)(struct sink *sink, struct thread *thread);
	/*
	 * Its own stack is empty by now. Points can follow, and so can the closing of a coroutine
	 * that it left suspended: a switch to that stack, and the leaves of its frames.
	 */
	void (*thread_ended)(struct sink *sink, struct thread *thread);
	/* In both, the frame is the innermost of thread->stack, at index depth - 1. */
	void (*enter)(struct sink *sink, struct thread *thread, const struct frame *frame);
	void (*leave)(struct sink *sink, struct thread *thread, const struct frame *frame,
		      int64_t end_ns, enum call_end how);
	/* May take calls in bulk, with run_walk() or run_count(). Those get no enter and leave. */
	void (*run)(struct sink *sink, struct thread *thread, struct call_run *run);
	const struct share_ops *shares; /* to take them on all cores; see share.h */
	/* So many calls began within SPAN, and were not read. */
	void (*skipped)(struct sink *sink, struct thread *thread, struct time_span span,
			uint64_t calls);
	/* A filter's answer, in place of `needs`. */
	bool (*may_skip)(struct sink *sink, const struct thread *thread, struct time_span span);
	/* thread->stack is new; the frames of `from` stay open. */
	void (*stack_switched)(struct sink *sink, struct thread *thread, struct call_stack *from,
			       int64_t time_ns);
	/* Calls of this thread are missing between these times. Its frames were closed before. */
	void (*gap)(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns);
	void (*point)(struct sink *sink, struct thread *thread, const struct point *point);
	/* A POINT_SAMPLE. thread->stack has the calls that were open then, if calls were traced. */
	void (*sample)(struct sink *sink, struct thread *thread, const struct point *point);
	/*
	 * More calls of a muted function, made shortly before this time; they come in no order.
	 * False keeps them out of model->muted.
	 */
	bool (*muted)(struct sink *sink, struct thread *thread, const struct function *function,
		      uint64_t calls, int64_t time_ns);
	/* Each event of an LTTng kernel trace, unchanged and in trace order; never filtered. */
	void (*kernel_event)(struct sink *sink, const struct host *host, int64_t time_ns,
			     const struct mark_event *event);
};

/* Embed this in the state of an analysis or writer, and recover that with sink_owner(). */
struct sink {
	const struct sink_ops *ops;
	/* Set by the sink to end the reading early, as after a write error. */
	bool done;
	enum sink_needs needs;
	/*
	 * The functions of skipped calls are to be looked up all the same. If that meets damage,
	 * model->skipped_damage is set, and the pass must be made again with nothing skipped.
	 */
	bool names_skipped;
	/* Frames are to have their `values`. A call that has some is then in no run. */
	bool wants_values;
};

#define sink_owner(pointer, type, member) ((type *) ((char *) (pointer) -offsetof(type, member)))
