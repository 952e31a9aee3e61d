/* SPDX-License-Identifier: MIT */
/*
 * All that a decoder needs. Decoders turn CTF events into calls on the model. Events arrive in
 * order of time over all traces, and decoders are asked in the order of cli/read/decoders.c.
 *
 * A decoder of events that Threadline defines gives their schema, and gets each event's fields as a
 * structure. For the events of others, it lists handlers, with the names of the fields that each
 * wants. Either way, names are matched once per event class.
 */
#pragma once

#include "cli/ctf/schema.h"
#include "cli/model/model.h"

#define HANDLER_MAX_FIELDS 16
/* Linux's own limit is 8192. A far higher number is damage, and must not size a table. */
#define TRACE_MAX_CPUS 65536

struct decoder;

/* One CTF trace: one metadata file, or the rotated chunks that share a UUID. */
struct trace {
	uint32_t id; /* dense from 0 */
	struct host *host;
	const char *path;
	bool kernel; /* it is LTTng's, of that domain */
	bool from_perf;
	int64_t vpid;    /* of a per-process trace, else ID_UNKNOWN */
	bool overwrites; /* it is a snapshot of rings that keep only the latest events */
	/* Of the threadline:calls at hand, if its `words` are only the head of its batch; or NULL.
	 */
	const struct stored_batch *stored;
	struct store *store;

	/* Set by cli/read/trace.c for the functions below; not for decoders. */
	struct reader *reader;
	void (*read_again)(const struct trace *trace, const struct decoder *asker, void *notes);
	const struct decoder *asker;
	void *notes;
	const GPtrArray *all;
	struct model *model;
	GHashTable *environment, *declared;
	GPtrArray *running; /* by CPU; shared by the traces of a host */
};

/* This trace and all that are read with it, by id. */
const GPtrArray *trace_all(const struct trace *trace);
bool trace_declares(const struct trace *trace, const char *event_name);
/* An entry of the trace's environment, with integers in decimal; or NULL. */
const char *trace_env(const struct trace *trace, const char *key);
/* The model's time for a value of the trace's clock, which counts nanoseconds. */
static inline int64_t trace_time(const struct trace *trace, uint64_t clock)
{
	return (int64_t) (clock - (uint64_t) trace->host->origin_ns);
}
/* What a kernel trace says runs on a CPU of this trace's host. NULL is idle or unknown. */
struct thread *trace_running(const struct trace *trace, int cpu);
void trace_set_running(const struct trace *trace, int cpu, struct thread *thread);

/*
 * Reads all traces once more before it returns, with new decoders and a model that has no sink and
 * no symbols. Threads get the same ids there. For the rare fact that only later events tell.
 */
void trace_look_ahead(const struct trace *trace, const struct decoder *asker, void *notes);
/* The notes, during a look ahead that DECODER has asked for; otherwise NULL. */
void *trace_notes(const struct trace *trace, const struct decoder *decoder);

/* An event, and all that is read from it, lasts until its handler returns. */
struct event {
	const struct trace *trace;
	const char *name; /* from model_intern() */
	int64_t time_ns;
	uint64_t clock;       /* raw, without the clock's offset */
	int cpu;              /* or ID_UNKNOWN */
	int64_t vtid;         /* from the context, or ID_UNKNOWN */
	int64_t vpid;         /* from the context, else the trace's */
	const char *procname; /* from the context, or NULL */
	const void *context;  /* the structure of the schema's context, if the decoder's has one */

	/* For the functions below; not for decoders. */
	const struct event_class *class;
	const int *positions;
	const uint64_t *slots;
	size_t size;
};

/*
 * FIELD is an index into the handler's `fields`. A field that is missing or of another type reads
 * as 0, "" or no words. Text arrays and text sequences are strings.
 */
bool event_has(const struct event *event, unsigned int field);
uint64_t event_uint(const struct event *event, unsigned int field);
int64_t event_int(const struct event *event, unsigned int field);
const char *event_string(const struct event *event, unsigned int field);
/* An array or sequence of integers of any width, one to a word. This copies nothing. */
const uint64_t *event_words(const struct event *event, unsigned int field, size_t *count);
/* An array or sequence of bytes in lower-case hexadecimal, to be freed; NULL if it is empty. */
char *event_hex(const struct event *event, unsigned int field);
/* The whole payload, as struct mark_event has it. The caller owns the reference. */
GVariant *event_payload(const struct event *event);
/*
 * The thread with the event's vtid, created if need be; without a vtid, the one that runs on the
 * event's CPU. NULL if neither is known.
 */
struct thread *event_thread(const struct event *event);

/* A handler that takes an event and does nothing. */
bool event_ignore(void *state, const struct event *event);

struct event_handler {
	const char *name; /* '*' matches any text; a decoder's first match is the one used */
	/* False passes the event on to the next decoder that has a handler for it. */
	bool (*handle)(void *state, const struct event *event);
	/* As babeltrace2 shows them; looked for in the payload, then in the context. */
	const char *fields[HANDLER_MAX_FIELDS];
};

/*
 * Events of one stream are missing between two times, because the tracer discarded them or the
 * file is damaged. It is delivered at from_ns. The reader has added it to model->lost_events.
 */
struct loss {
	const struct trace *trace;
	int cpu; /* or ID_UNKNOWN */
	int64_t from_ns, to_ns;
};

struct decoder {
	/*
	 * Both are NULL for a decoder with no schema. take() gets the schema's events, with the
	 * structure of class ID in FIELDS. A field that the trace lacks is 0, "" or empty there.
	 * False passes the event on to the next decoder.
	 */
	const struct ctf_schema *schema;
	bool (*take)(void *state, const struct event *event, unsigned int id, const void *fields);
	/* NULL, or for the events that are not in the schema. Ends with a NULL name. */
	const struct event_handler *handlers;

	void *(*create)(struct model *model);
	void (*destroy)(void *state);

	/* These may be NULL. */
	bool (*accepts)(const struct trace *trace);
	void (*lost)(void *state, const struct loss *loss);
	/* After stored batches, before anything else: deals with those that it has put off. */
	void (*catch_up)(void *state);
	/* After the last event, unless the sink ended the reading. False fails the reading. */
	bool (*finish)(void *state, GError **error);
};

/* As warning(), but a text that an earlier pass has printed is not printed again. */
void reader_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
