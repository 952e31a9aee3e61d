/* SPDX-License-Identifier: MIT */
/* What a row means: an entry, an exit, a whole call, a message, or facts about a thread. */
#include "cli/read/import/rows.h"

#include "cli/read/text/times.h"

#include <string.h>

#define KIND_UNKNOWN (-1)

#define skip_row(rows, at, ...) (log_fault((rows)->log, at, "skip the row", __VA_ARGS__), false)

/* Whether TEXT is absent, or one of the ways in which exports write an empty cell. */
static bool is_none(const char *text)
{
	static const char *const words[] = { "-", "-1", "n/a", "na", "nan", "none", "null" };

	if (!text || (*text != '-' && g_ascii_tolower(*text) != 'n'))
		return !text;
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (g_ascii_strcasecmp(text, words[i]) == 0)
			return true;
	return false;
}

static int find_kind(const char *text)
{
	static const struct {
		int kind;
		const char *words[18];
	} kinds[] = {
		{ RECORD_ENTER,
		  { "enter", "entry", "entering", "entered", "begin", "b", "start", "call", "in",
		    "funcentry", "push", ">", "->", "-->", "=>", "{" } },
		{ RECORD_EXIT,
		  { "exit", "exiting", "exited", "leave", "leaving", "end", "e", "stop", "return",
		    "ret", "out", "funcexit", "pop", "<", "<-", "<--", "}" } },
		{ RECORD_MESSAGE, { "message", "msg", "send" } },
		{ RECORD_SPAN, { "span", "x", "complete" } },
	};
	g_autofree char *folded = keyword_fold(text);

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_strv_contains(kinds[i].words, *folded ? folded : text))
			return kinds[i].kind;
	return KIND_UNKNOWN;
}

/* find_kind() with a cache: a log has only a few spellings, and keyword_fold() is slow. */
static int parse_kind(struct rows *rows, const char *text)
{
	for (unsigned int i = 0; i < MIN(rows->keyword_count, ROWS_KNOWN_KEYWORDS); i++)
		if (strcmp(rows->keywords[i].text, text) == 0)
			return rows->keywords[i].kind;

	int kind = find_kind(text);

	if (strlen(text) < sizeof(rows->keywords[0].text)) {
		unsigned int slot = rows->keyword_count++ % ROWS_KNOWN_KEYWORDS;

		g_strlcpy(rows->keywords[slot].text, text, sizeof(rows->keywords[slot].text));
		rows->keywords[slot].kind = kind;
	}
	return kind;
}

/* Updates rows->habits from a time. False if that changes what earlier rows meant. */
static bool learn(struct rows *rows, const struct time_value *value, bool has_unit)
{
	struct habits *habits = rows->habits;

	if (value->mark && !habits->mark) {
		habits->mark = value->mark;
		if (rows->guess_mark && rows->guess_mark != value->mark) {
			habits->decimals = false;
			habits->changed = true;
		}
	}
	if (!habits->changed && !has_unit && value->form == TIME_DECIMAL && !habits->decimals)
		habits->decimals = habits->changed = true;
	return !habits->changed;
}

/* False if the row is not to be added. */
static bool read_date(struct rows *rows, const struct log_record *at, const char *text,
		      struct time_value *value)
{
	if (!(value->date.orders & rows->dates.possible))
		return skip_row(
			rows, at, "the date '%s' has its day and month in another order than %s",
			excerpt(text).text,
			rows->log->options->date_orders ? "--date-order says" : "other rows");
	rows->habits->changed |= !date_order_apply(&rows->dates, at, text, value);
	rows->habits->date_orders = rows->dates.possible;
	return !rows->habits->changed;
}

/* The unit of any time column that has one, or 0. */
static int64_t neighbour_unit(const struct row *row)
{
	for (enum column column = 0; column < TIME_COLUMNS; column++)
		if (row->unit_ns[column])
			return row->unit_ns[column];
	return 0;
}

static bool read_time(struct rows *rows, const struct row *row, const struct log_record *at,
		      enum column column, int64_t *ns)
{
	const char *text = row->cells[column];
	int64_t stated =
		row->unit_ns[column] ? row->unit_ns[column] : rows->log->options->time_unit_ns;
	int64_t unit_ns = stated ? stated : neighbour_unit(row);
	int64_t assumed = rows->habits->decimals ? NS_PER_S : 1;

	if (!text)
		return skip_row(rows, at, "the row has no %s", column_name(column));

	struct time_value value = time_parse(text, unit_ns ? unit_ns : assumed, rows->habits->mark);

	if (value.form == TIME_INVALID)
		return skip_row(rows, at,
				"the %s '%s' is not a number such as 1500, 1.5 or 12us, nor a date "
				"such as 2024-05-17T09:30:00.25Z or 17 May 2024 09:30:00 +0200",
				column_name(column), excerpt(text).text);
	if (value.date.orders && !read_date(rows, at, text, &value))
		return false;
	if (value.form == TIME_OUT_OF_RANGE)
		return skip_row(rows, at, "the %s '%s' is beyond 292 years%s", column_name(column),
				excerpt(text).text, unit_ns ? "" : " (--time-unit may help)");
	if (value.guessed && !rows->guess_mark) {
		rows->guess = *at;
		rows->guess_text = excerpt(text);
		rows->guess_mark = value.guessed;
	}
	if (value.form != TIME_WITH_UNIT && !stated) {
		rows->used_neighbour |= unit_ns != 0;
		rows->used_default |= unit_ns == 0;
	}
	*ns = value.ns;
	return learn(rows, &value, unit_ns != 0);
}

static bool read_times(struct rows *rows, const struct row *row, struct log_record *record)
{
	enum column column = row->cells[COLUMN_END] ? COLUMN_END : COLUMN_DURATION;
	int64_t ns;

	if (!read_time(rows, row, record, COLUMN_TIME, &record->time_ns))
		return false;
	if (record->kind != RECORD_SPAN && (record->kind != RECORD_MESSAGE || !row->cells[column]))
		return true;
	if (!row->cells[column])
		return skip_row(rows, record, "the row has no event, end or duration");
	if (!read_time(rows, row, record, column, &ns))
		return false;
	if (column == COLUMN_DURATION && __builtin_add_overflow(ns, record->time_ns, &ns))
		return skip_row(rows, record, "the row ends beyond 292 years");
	if (ns < record->time_ns && date_order_excuses_row(&rows->dates))
		return false;
	if (ns < record->time_ns)
		return skip_row(rows, record,
				"the row ends before it starts at '%s': its %s is '%s'",
				excerpt(row->cells[COLUMN_TIME]).text, column_name(column),
				excerpt(row->cells[column]).text);
	record->end_ns = ns;
	return true;
}

static bool read_kind(struct rows *rows, const struct row *row, struct log_record *record)
{
	const char *event = row->cells[COLUMN_EVENT];
	bool has_end = row->cells[COLUMN_END] || row->cells[COLUMN_DURATION];
	bool has_receiver = !is_none(row->cells[COLUMN_TO]);
	int kind = event ? parse_kind(rows, event) : has_receiver ? RECORD_MESSAGE : RECORD_SPAN;

	/* In a table of whole calls, a column such as "type" may say anything, "call" included. */
	if (event && has_end && !has_receiver &&
	    (kind == KIND_UNKNOWN || g_ascii_strcasecmp(event, "call") == 0))
		kind = RECORD_SPAN;
	if (kind == KIND_UNKNOWN)
		return skip_row(rows, record, "the event '%s' is not enter, exit or message",
				excerpt(event).text);
	if (kind == RECORD_MESSAGE && !has_receiver)
		return skip_row(rows, record, "the message has no receiver in the column 'to'");
	if (kind != RECORD_MESSAGE && kind != RECORD_EXIT && !row->cells[COLUMN_FUNCTION])
		return skip_row(rows, record, "the row has no function");
	record->kind = kind;
	return true;
}

/* "3", "cpu3" or "Core 3". */
static bool read_cpu(struct rows *rows, const char *text, struct log_record *record)
{
	if (is_none(text))
		return true;

	const char *digits = text;

	if (!g_ascii_isdigit(*text) &&
	    (g_ascii_strncasecmp(text, "cpu", 3) == 0 || g_ascii_strncasecmp(text, "core", 4) == 0))
		digits += strcspn(text, "0123456789");

	struct word *word = log_id(rows->log, digits);

	if (!word || word->number == ID_UNKNOWN || word->number > LOG_MAX_CPU)
		return skip_row(rows, record, "the cpu '%s' is not a number from 0 to %d",
				excerpt(text).text, LOG_MAX_CPU);
	record->cpu = word->number;
	return true;
}

static struct log_thread *read_thread(struct rows *rows, const struct row *row,
				      const struct log_record *at)
{
	struct call_log *log = rows->log;
	const char *pid = is_none(row->cells[COLUMN_PID]) ? NULL : row->cells[COLUMN_PID];
	const char *tid = row->cells[COLUMN_TID];

	/* In a log that has no tid at all, the next best column tells the threads apart. */
	rows->used_tid |= (row->present & 1u << COLUMN_TID) != 0;
	if (!rows->used_tid) {
		tid = pid ? pid : row->cells[COLUMN_NAME] ? row->cells[COLUMN_NAME] : "main";
		rows->used_no_tid = true;
	} else if (!tid || rows->used_no_tid) {
		log_fault(log, at, "skip the row", "the row has %s",
			  tid ? "a tid, which earlier rows lack" : "no tid");
		return NULL;
	}
	return log_thread(log, pid ? log_id(log, pid) : NULL, log_id(log, tid));
}

static bool read_facts(struct rows *rows, const struct row *row, const struct log_record *at,
		       struct log_thread *thread)
{
	struct call_log *log = rows->log;

	if (row->cells[COLUMN_NAME])
		log_name_thread(thread, log_word(log, row->cells[COLUMN_NAME]), at->time_ns);
	if (is_none(row->cells[COLUMN_PTID]))
		return true;

	struct word *ptid = log_id(log, row->cells[COLUMN_PTID]);

	if (ptid && thread->ptid && ptid != thread->ptid)
		return log_fault(log, at, "keep the first",
				 "thread %s was created by %s on line %u, but here by %s",
				 excerpt(thread->tid->text).text, excerpt(thread->ptid->text).text,
				 thread->ptid_line, excerpt(ptid->text).text);
	if (!thread->ptid)
		thread->ptid_line = at->line;
	thread->ptid = ptid;
	return true;
}

static uint32_t id_of(const struct word *word)
{
	return word ? word->id : 0;
}

/* Whether ROW only gives a thread's name or creator, and is no call or message. */
static bool states_only_facts(const struct row *row)
{
	char *const *cells = row->cells;

	return !cells[COLUMN_EVENT] && !cells[COLUMN_FUNCTION] && !cells[COLUMN_END] &&
	       !cells[COLUMN_DURATION] && !cells[COLUMN_TO] && cells[COLUMN_TID] &&
	       (cells[COLUMN_NAME] || cells[COLUMN_PTID]);
}

static void add_row(struct rows *rows, const struct row *row)
{
	struct call_log *log = rows->log;
	struct log_record record = log_begin_row(log, row->line);
	bool only_facts = states_only_facts(row);
	struct log_thread *thread;

	if (only_facts && row->cells[COLUMN_TIME] &&
	    !read_time(rows, row, &record, COLUMN_TIME, &record.time_ns))
		return;
	if (!only_facts && !(read_kind(rows, row, &record) && read_times(rows, row, &record) &&
			     read_cpu(rows, row->cells[COLUMN_CPU], &record)))
		return;
	thread = read_thread(rows, row, &record);
	if (!thread || !read_facts(rows, row, &record, thread) || only_facts)
		return;
	record.thread = thread->index;
	if (row->cells[COLUMN_FUNCTION])
		record.name = id_of(log_word(log, row->cells[COLUMN_FUNCTION]));
	if (record.kind == RECORD_MESSAGE)
		record.other = id_of(log_id(log, row->cells[COLUMN_TO]));
	log_add(log, &record);
}

bool rows_add(struct rows *rows, struct row *row)
{
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		char *cell = row->cells[column];

		if (cell && !row->trimmed)
			cell = g_strstrip(cell);
		row->cells[column] = cell && *cell ? cell : NULL;
	}
	rows->used_function |= (row->present & 1u << COLUMN_FUNCTION) != 0;
	if (!rows->used_function && row->cells[COLUMN_NAME] && row->cells[COLUMN_TIME]) {
		row->cells[COLUMN_FUNCTION] = g_steal_pointer(&row->cells[COLUMN_NAME]);
		rows->used_name = true;
	}
	add_row(rows, row);
	return !rows->log->error && !rows->habits->changed;
}

/*
 * Fails if numbers such as 1,234 are still in doubt at the end of the file. Semicolons between
 * cells suggest decimal commas, so "1,234" passes as a decimal only with them, and "1.234" only
 * without.
 */
static bool settle_guess(struct rows *rows)
{
	if (!rows->guess_mark || rows->habits->mark)
		return true;
	if (rows->guess_mark != (rows->has_semicolons ? ',' : '.'))
		return log_fail(rows->log, &rows->guess,
				"the %s in '%s' may mark decimals or thousands; "
				"say which with --decimal-mark=comma or --decimal-mark=point",
				rows->guess_mark == ',' ? "comma" : "point", rows->guess_text.text);
	if (rows->has_semicolons)
		log_note(rows->log,
			 "took the comma in '%s' as the decimal mark; --decimal-mark changes that",
			 rows->guess_text.text);
	return true;
}

/* Tells the user what was assumed, or fails where that would be a guess. */
static bool finish(struct rows *rows)
{
	struct call_log *log = rows->log;

	if (rows->used_default)
		log_note(log, "the times have no unit; took them as %s (--time-unit changes that)",
			 rows->habits->decimals ? "seconds, since some have decimals"
						: "nanoseconds, since all are integers");
	if (rows->used_neighbour)
		log_note(log, "one time column has no unit; gave it that of the other");
	if (rows->used_name)
		log_note(log, "there is no function column; took 'name' as the function");
	if (rows->used_no_tid && log->threads->len == 1)
		log_note(log, "there is no tid column; took all rows as one thread");
	return settle_guess(rows) && date_order_settle(&rows->dates, rows->log);
}

bool rows_read(struct call_log *log, bool (*parse)(struct rows *rows))
{
	const struct import_options *options = log->options;
	struct source *source = log->source;
	struct habits habits = { .mark = options->decimal_mark,
				 .date_orders = options->date_orders ? options->date_orders
								     : DATE_ANY_ORDER };

	/*
	 * At most six rounds: habits.mark is set once, habits.decimals before and after that, and
	 * two orders of dates can be ruled out.
	 */
	for (;;) {
		struct rows rows = { .log = log,
				     .habits = &habits,
				     .dates.possible = habits.date_orders };

		if (parse(&rows))
			return finish(&rows);
		if (!habits.changed || !source_rewind(source))
			return false;
		habits.changed = false;
		log_deinit(log);
		log_init(log, source, options);
	}
}
