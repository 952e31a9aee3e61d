/* SPDX-License-Identifier: MIT */
/* The words, threads and records of a log, with their limits, and messages about it. */
#include "cli/read/import/log.h"

#include "cli/read/text/times.h"
#include "cli/util/error.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <string.h>

/* The bytes that a word takes besides its text, here and in the model. */
#define WORD_OVERHEAD 128
#define SMALL_IDS 100000 /* ids below this, as most are, are looked up without hashing */

static bool event_before(const struct log_record *first, const struct log_record *second)
{
	if (first->time_ns != second->time_ns)
		return first->time_ns < second->time_ns;
	return first->order < second->order;
}

static bool call_before(const struct log_record *first, const struct log_record *second)
{
	if (first->time_ns != second->time_ns || first->thread == second->thread)
		return event_before(first, second);
	return first->thread < second->thread;
}

/* Of the records of one thread and instant, longer spans come first, and messages last. */
static bool span_before(const struct log_record *first, const struct log_record *second)
{
	if (first->time_ns != second->time_ns || first->thread != second->thread)
		return call_before(first, second);
	if (first->kind != second->kind)
		return first->kind < second->kind;
	if (first->kind == RECORD_SPAN && first->end_ns != second->end_ns)
		return first->end_ns > second->end_ns;
	if (first->kind == RECORD_SPAN && first->track != second->track)
		return first->track < second->track;
	return first->order < second->order;
}

static guint thread_hash(const void *key)
{
	const struct log_thread *thread = key;

	return thread->tid->id * 1000003u + (thread->pid ? thread->pid->id : 0);
}

static gboolean thread_equal(const void *first, const void *second)
{
	const struct log_thread *one = first, *other = second;

	return one->tid == other->tid && one->pid == other->pid;
}

struct record_sorter *log_sorter(struct call_log *log, record_order *before)
{
	size_t run_length = log->options->run_length;

	return record_sorter_create(before, run_length ? run_length : SORTER_RUN_LENGTH,
				    &log->error);
}

void log_init(struct call_log *log, struct source *source, const struct import_options *options)
{
	*log = (struct call_log){ .options = options, .source = source, .name = source->name };
	log->summary.notes = g_ptr_array_new_with_free_func(g_free);
	log->summary.examples = g_ptr_array_new_with_free_func(g_free);
	log->words = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(log->words, NULL);
	log->threads = g_ptr_array_new_with_free_func(g_free);
	log->word_set = g_hash_table_new(g_str_hash, g_str_equal);
	log->id_set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	log->thread_set = g_hash_table_new(thread_hash, thread_equal);
	log->small_ids = g_new0(struct word *, SMALL_IDS);
	log->events = log_sorter(log, event_before);
	log->calls = log_sorter(log, call_before);
	log->spans = log_sorter(log, span_before);
	log->first_ns = INT64_MAX;
	log->last_ns = INT64_MIN;
}

void log_deinit(struct call_log *log)
{
	record_sorter_destroy(log->events);
	record_sorter_destroy(log->calls);
	record_sorter_destroy(log->spans);
	g_hash_table_unref(log->word_set);
	g_hash_table_unref(log->id_set);
	g_hash_table_unref(log->thread_set);
	g_free(log->small_ids);
	g_ptr_array_unref(log->words);
	g_ptr_array_unref(log->threads);
	g_ptr_array_unref(log->summary.notes);
	g_ptr_array_unref(log->summary.examples);
	g_clear_error(&log->error);
}

G_GNUC_PRINTF(3, 0)
static char *describe(const struct call_log *log, const struct log_record *at, const char *format,
		      va_list arguments)
{
	GString *text = g_string_new(log->name);

	if (at)
		g_string_append_printf(text, ":%u", at->line);
	if (at && at->order && log->is_trace_events)
		g_string_append_printf(text, " (event %u)", at->order);
	g_string_append(text, ": ");
	g_string_append_vprintf(text, format, arguments);
	return g_string_free(text, FALSE);
}

bool log_fail(struct call_log *log, const struct log_record *at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = describe(log, at, format, arguments);
	va_end(arguments);
	return !log->error && fail(&log->error, "%s", text);
}

bool log_fail_depth(struct call_log *log, const struct log_record *at)
{
	return log_fail(log, at, "calls are nested deeper than the limit of %s; are exits missing?",
			format_count(LOG_MAX_DEPTH).text);
}

bool log_fault(struct call_log *log, const struct log_record *at, const char *remedy,
	       const char *format, ...)
{
	va_list arguments;

	if (log->error)
		return false;
	if (log->options->lenient && ++log->summary.faults > LOG_EXAMPLES)
		return true;
	va_start(arguments, format);
	g_autofree char *text = describe(log, at, format, arguments);
	va_end(arguments);
	if (!log->options->lenient)
		return fail(&log->error, "%s; mend it, or let --lenient %s", text, remedy);
	g_ptr_array_add(log->summary.examples, g_steal_pointer(&text));
	return true;
}

void log_note(struct call_log *log, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(log->summary.notes, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static bool fail_limit(struct call_log *log, const char *what, uint64_t limit)
{
	struct log_record at = { .line = log->source->line };

	return log_fail(log, &at, "more than the limit of %s %s; split the log",
			format_count(limit).text, what);
}

struct log_record log_begin_row(struct call_log *log, uint32_t line)
{
	if (++log->order == UINT32_MAX)
		fail_limit(log, "rows", UINT32_MAX - 1);
	return (struct log_record){ .line = line,
				    .order = log->order,
				    .end_ns = TIME_UNKNOWN,
				    .cpu = CPU_NONE,
				    .end_cpu = CPU_NONE };
}

static bool holds(const struct log_record *outer, const struct log_record *inner)
{
	return outer->time_ns <= inner->time_ns && inner->end_ns <= outer->end_ns;
}

bool log_add(struct call_log *log, const struct log_record *record)
{
	if (log->error)
		return false;
	log->first_ns = MIN(log->first_ns, record->time_ns);
	log->last_ns = MAX(log->last_ns, record->time_ns);
	if (record->kind != RECORD_SPAN || record->how != CALL_OPEN)
		log->last_ns = MAX(log->last_ns, record->end_ns);
	if (record->kind == RECORD_ENTER || record->kind == RECORD_EXIT) {
		struct log_thread *thread = log->threads->pdata[record->thread];

		thread->entry_surplus += record->kind == RECORD_ENTER ? 1 : -1;
		return record_sorter_add(log->events, record);
	}
	if (record->kind == RECORD_CALL)
		return record_sorter_add(log->calls, record);
	if (record->kind == RECORD_MESSAGE && !log_word_at(log, record->other)->first_sender)
		log_word_at(log, record->other)->first_sender = log->threads->pdata[record->thread];
	if (record->kind == RECORD_SPAN && !record->track) {
		const struct log_record *last = &log->last_span;

		if (last->order && last->thread == record->thread)
			log->callers_first += holds(last, record) - holds(record, last);
		log->last_span = *record;
	}
	return record_sorter_add(log->spans, record);
}

/* Counts TEXT towards LOG_MAX_WORD_BYTES. */
static bool charge(struct call_log *log, const char *text)
{
	log->word_bytes += strlen(text) + WORD_OVERHEAD;
	return log->word_bytes <= LOG_MAX_WORD_BYTES ||
	       fail_limit(log, "MiB of different names", LOG_MAX_WORD_BYTES >> 20);
}

static struct word *add_word(struct call_log *log, const char *text)
{
	size_t size = strlen(text) + 1;
	guint64 number;

	if (!charge(log, text))
		return NULL;

	struct word *word = g_malloc0(sizeof(*word) + size);

	memcpy(word->text, text, size);
	word->id = log->words->len;
	word->number = g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &number, NULL)
			       ? (int64_t) number
			       : ID_UNKNOWN;
	g_ptr_array_add(log->words, word);
	g_hash_table_insert(log->word_set, word->text, word);
	return word;
}

struct word *log_word(struct call_log *log, const char *text)
{
	struct word *word = g_hash_table_lookup(log->word_set, text);

	if (word || !*text)
		return word;

	/* macOS stores an accent as a character of its own; both spellings are one name. */
	g_autofree char *composed = text_normalize(text, G_NORMALIZE_NFC);

	word = g_hash_table_lookup(log->word_set, composed);
	return word ? word : add_word(log, composed);
}

/* The plain digits of a whole number written as "007", "7.0" or "7E+00"; else NULL. */
static char *plain_number(const char *text)
{
	g_autofree char *ascii = text_normalize(text, G_NORMALIZE_NFKC);
	size_t length = strspn(ascii, "0123456789"), zeros = strspn(ascii, "0");
	const char *rest = ascii + length;

	if (strstr(ascii, "E+") || strstr(ascii, "e+")) {
		struct time_value value = time_parse(ascii, 1, 0);

		return value.form == TIME_INTEGER ? g_strdup_printf("%" PRId64, value.ns) : NULL;
	}
	if (length > 0 && (g_str_equal(rest, ".0") || g_str_equal(rest, ",0")))
		rest += 2;
	if (length == 0 || *rest)
		return NULL;
	zeros = MIN(zeros, length - 1);
	return g_strndup(ascii + zeros, length - zeros);
}

static struct word *find_id(struct call_log *log, const char *text)
{
	struct word *word = g_hash_table_lookup(log->id_set, text);

	if (word || !*text || !charge(log, text))
		return word;

	g_autofree char *number = plain_number(text);

	word = log_word(log, number ? number : text);
	if (word)
		g_hash_table_insert(log->id_set, g_strdup(text), word);
	return word;
}

struct word *log_id(struct call_log *log, const char *text)
{
	const char *next = text;
	unsigned int number = 0;

	for (; *next >= '0' && *next <= '9' && number < SMALL_IDS; next++)
		number = number * 10 + (*next - '0');
	if (*next || next == text || number >= SMALL_IDS)
		return find_id(log, text);
	if (!log->small_ids[number])
		log->small_ids[number] = find_id(log, text);
	return log->small_ids[number];
}

struct log_thread *log_find_thread(struct call_log *log, struct word *pid, struct word *tid)
{
	struct log_thread *thread = tid->thread, key = { .pid = pid, .tid = tid };

	if (!thread || !pid || !thread->pid || thread->pid == pid)
		return thread;
	return g_hash_table_lookup(log->thread_set, &key);
}

struct log_thread *log_thread(struct call_log *log, struct word *pid, struct word *tid)
{
	if (log->error)
		return NULL;

	struct log_thread *thread = log_find_thread(log, pid, tid);

	if (thread && !thread->pid)
		thread->pid = pid;
	if (thread ||
	    (log->threads->len == LOG_MAX_THREADS && !fail_limit(log, "threads", LOG_MAX_THREADS)))
		return thread;

	thread = g_new(struct log_thread, 1);
	*thread = (struct log_thread){ .pid = pid, .tid = tid, .index = log->threads->len };
	g_ptr_array_add(log->threads, thread);
	if (tid->thread)
		g_hash_table_add(log->thread_set, thread);
	else
		tid->thread = thread;
	return thread;
}

void log_name_thread(struct log_thread *thread, struct word *name, int64_t time_ns)
{
	if (!name || (thread->name && time_ns < thread->named_ns))
		return;
	thread->name = name;
	thread->named_ns = time_ns;
	if (!name->named)
		name->named = thread;
}
