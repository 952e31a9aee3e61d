/* SPDX-License-Identifier: MIT */
/* A log as its parser builds it up: words, threads, records, and what the user must be told. */
#pragma once

#include "cli/read/import/import.h"
#include "cli/read/import/record-sorter.h"
#include "cli/read/text/source.h"
#include "cli/util/phrase.h"

#define LOG_MAX_DEPTH 100000    /* as deep as Trace Compass goes */
#define LOG_MAX_THREADS 1000000 /* a few hundred bytes each */
#define LOG_MAX_WORD_BYTES (256u << 20)
#define LOG_MAX_CPU 8191    /* Linux's own limit */
#define LOG_NEVER INT64_MAX /* the end of a span that is CALL_OPEN */
#define LOG_EXAMPLES 5      /* how many faults or unmatched lines the user is shown */

/* A name, tid, pid or other text of the log, stored once. Records refer to it by `id`. */
struct word {
	uint32_t id;                     /* from 1 */
	int64_t number;                  /* its value as a pid or tid, or ID_UNKNOWN */
	struct log_thread *thread;       /* the first thread whose tid it is */
	struct log_thread *named;        /* the first thread whose name it is */
	const struct word *process_name; /* of the process with this pid */
	struct log_thread *first_sender; /* of a message to this tid or name */
	int64_t stand_in;                /* the pid or tid made up for it, if it is not a number */
	const struct function *function; /* in the model that is being fed */
	const char *label;               /* the same text, in that model */
	char text[];
};

struct log_thread {
	struct word *pid; /* or NULL */
	struct word *tid;
	uint32_t index;
	const struct word *name; /* or NULL */
	int64_t named_ns;
	struct word *ptid; /* or NULL */
	uint32_t ptid_line;
	int64_t entry_surplus; /* its entries less its exits */
	bool lacks_entries;    /* its tracer is known to write exits without them */

	/* Set by identities_resolve(). */
	struct log_thread *parent;
};

struct call_log {
	const struct import_options *options;
	struct source *source;
	const char *name;
	GError *error; /* once set, every stage stops */
	struct import_summary summary;

	GPtrArray *words, *threads;
	GHashTable *word_set, *id_set, *thread_set;
	struct word **small_ids; /* by their number */
	size_t word_bytes;

	struct record_sorter *events; /* entries and exits, until they are paired */
	struct record_sorter *calls;
	struct record_sorter *spans; /* calls of unknown depth, messages and marks */
	uint32_t order;              /* of the latest row */
	int64_t first_ns, last_ns;
	int64_t epoch_ns; /* the time of day at which the log's clock was 0, if known */
	uint64_t lost_events;
	/*
	 * The log is in the Trace Event format, where events that do not pair up or nest are no
	 * fault. Errors name the event as well, as one line may hold many.
	 */
	bool is_trace_events;
	int64_t rounding_ns; /* how far its calls can overlap because their times were rounded */

	/*
	 * Of two spans with the same start and end, which is the caller? The file's habit decides:
	 * each span that holds the next one adds 1 to callers_first, and each that the next one
	 * holds takes 1.
	 */
	struct log_record last_span;
	int64_t callers_first;
};

void log_init(struct call_log *log, struct source *source, const struct import_options *options);
void log_deinit(struct call_log *log);
struct record_sorter *log_sorter(struct call_log *log, record_order *before);

/* A fault that ends the import. Always false. AT gives the place, or is NULL for the file. */
bool log_fail(struct call_log *log, const struct log_record *at, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
bool log_fail_depth(struct call_log *log, const struct log_record *at);
/*
 * A fault that --lenient can pass over. Without that option, it is log_fail(). With it, the fault
 * is counted and the result is true, and the caller must do what REMEDY says, such as "skip the
 * row".
 */
bool log_fault(struct call_log *log, const struct log_record *at, const char *remedy,
	       const char *format, ...) G_GNUC_PRINTF(4, 5);
void log_note(struct call_log *log, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An empty record for the row that starts on this line. */
struct log_record log_begin_row(struct call_log *log, uint32_t line);
bool log_add(struct call_log *log, const struct log_record *record);

/* Finds or adds a word. NULL for empty text, and past a limit, which sets log->error. */
struct word *log_word(struct call_log *log, const char *text);
/* As log_word(), for a pid or tid: "007" and "7.0" are the word "7". */
struct word *log_id(struct call_log *log, const char *text);
/* Finds or adds a thread; NULL past the limit. If PID is NULL, a later call may supply it. */
struct log_thread *log_thread(struct call_log *log, struct word *pid, struct word *tid);
struct log_thread *log_find_thread(struct call_log *log, struct word *pid, struct word *tid);
/* The name with the latest time wins. */
void log_name_thread(struct log_thread *thread, struct word *name, int64_t time_ns);

static inline int64_t word_number(const struct word *word)
{
	return word->number != ID_UNKNOWN ? word->number : word->stand_in;
}

static inline struct word *log_word_at(const struct call_log *log, uint32_t id)
{
	return log->words->pdata[id];
}

static inline struct excerpt log_excerpt(const struct call_log *log, uint32_t id)
{
	return excerpt(id ? log_word_at(log, id)->text : "");
}
