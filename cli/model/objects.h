/* SPDX-License-Identifier: MIT */
/*
 * The things that a trace speaks of, whatever its format. The model owns them all, and they stay
 * at one address until it is destroyed. Times are nanoseconds since the start of the trace.
 * Names are other people's bytes: escape them on output.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TIME_UNKNOWN INT64_MIN
#define ID_UNKNOWN (-1) /* for a pid, tid or CPU */

/* A plugin's symbols, as the trace itself has them. */
struct carried_symbols {
	uint64_t id;
	GString *lines;     /* each as `nm -S` prints it */
	uint32_t next_part; /* the first that has not come */
};

/* An executable or library; one object however many processes map it. */
struct module {
	const char *path;
	const char *build_id;                  /* lower-case hexadecimal, or NULL */
	const struct carried_symbols *carried; /* or NULL */
};

struct function {
	uint32_t id;        /* dense from 0, for use as an array index */
	const char *name;   /* demangled; a place such as "app+0x1149" if there is no symbol */
	const char *symbol; /* as the linker knows it, or NULL */
	const char *file;   /* or NULL */
	unsigned int line;  /* or 0 */
	const struct module *module; /* or NULL */
	uint64_t address;            /* in the module's ELF file, else in the process, else 0 */
};

/* Functions, outermost first. Equal paths share one object. */
struct call_path {
	uint32_t depth;
	const struct function *functions[];
};

struct host {
	uint32_t id;             /* dense from 0 */
	const char *name;        /* or NULL */
	const char *clock_uuid;  /* or NULL */
	int64_t origin_ns;       /* the value of this host's trace clock at time 0 */
	int64_t clock_offset_ns; /* added to a clock value, gives time since the Unix epoch */
	GHashTable *threads, *processes; /* the model's own */
};

/* A signal that a process did not handle, or was about to die of. See process_fault(). */
struct fault {
	int signal;                      /* 0 if there is none */
	int code;                        /* its si_code */
	struct thread *thread;           /* that caused it; NULL if it came from outside */
	uint64_t address;                /* its si_addr, if the code is positive */
	const struct function *function; /* that has the faulting instruction; or NULL */
};

struct process {
	uint32_t id; /* dense from 0 */
	struct host *host;
	int64_t pid, ppid;
	const char *executable; /* or NULL */
	int64_t end_ns;
	int exit_code; /* or -1 */
	int signal;    /* that killed it, or 0 */
	struct fault fault;
	/* Its arguments after its last exec, and then NULL; or NULL. */
	const char *const *command;
	bool command_cut;     /* it had more than those */
	const char *title;    /* what it wrote over them for `ps` to show; or NULL */
	uint32_t map_version; /* changes with its mappings, for readers that cache functions */
	struct address_space *space; /* the model's own */
};

struct frame {
	const struct function *function;
	int64_t start_ns; /* of an inherited frame: when it was first seen */
	int64_t child_ns; /* spent in the calls that it made and that have ended */
	/*
	 * Its arguments, and in a sink's `leave` its result too; see values.h. NULL if none were
	 * recorded, or the sink does not want them. Only an inherited frame can gain them later.
	 */
	GBytes *values;
	bool inherited; /* its entry is not in the trace: do not count it as a call */
};

/* A thread's own stack, or a coroutine's, which may move between threads. */
struct call_stack {
	struct frame *frames; /* outermost first; moves when it grows */
	uint32_t depth, capacity;
	uint32_t id;           /* dense from 0 over the whole trace */
	uint32_t number;       /* 0 for a thread's own; a process's coroutines count from 1 */
	struct thread *thread; /* that ran it last */
};

/* A thread's facts may be filled in at any point of the trace; they are final at its end. */
struct thread {
	struct call_stack *stack; /* the one that it runs now */
	int64_t now_ns;           /* of its latest event */
	int64_t due_ns;           /* the model's own: of the first event in `held` */

	uint32_t id;             /* dense from 1, and the same in every pass over a trace */
	struct process *process; /* never NULL, though its pid may be unknown */
	int64_t tid;
	const char *name;      /* the latest, or NULL */
	struct thread *parent; /* its creator, if that is in the trace; never forms a cycle */
	int64_t ptid;          /* its creator's tid */
	int64_t start_ns;      /* negative if it is known to have begun before the trace */
	int64_t end_ns;
	int64_t first_ns;                     /* when the trace first mentions it */
	const struct function *start_routine; /* or NULL */
	const struct function *runs;          /* its own function, behind any wrapper; or NULL */
	const struct call_path *created_at;   /* its creator's stack at that moment, or NULL */
	bool helper;                          /* belongs to the tracer, not to the program */
	bool adopted;                         /* the library saw it run, but not start */
	bool ended;
	bool has_children;

	/* Set by a reader whose calls arrive after other events of a later time. */
	bool batched;
	bool holding; /* the model's own, as is the queue */
	GQueue held;
	struct call_stack own_stack;
};

/* What killed the process; NULL if no signal did, or if nothing is known of it but its number. */
static inline const struct fault *process_fault(const struct process *process)
{
	return process->signal && process->fault.signal == process->signal ? &process->fault : NULL;
}

static inline bool thread_faulted(const struct thread *thread)
{
	return process_fault(thread->process) && thread->process->fault.thread == thread;
}
