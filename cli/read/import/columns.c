/* SPDX-License-Identifier: MIT */
/* The columns of a log and the many names that people give them. */
#include "cli/read/import/columns.h"

#include "cli/read/text/times.h"
#include "cli/util/error.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/*
 * The headings of each column, as keyword_fold() spells them. If a file has two headings of one
 * list, the earlier in the list wins.
 */
static const char *const *const synonyms[COLUMN_COUNT] = {
	[COLUMN_TIME] =
		WORDS("start", "starttime", "startts", "starttimestamp", "begin", "begintime",
		      "started", "startedat", "entry", "entrytime", "enter", "entertime", "tstart",
		      "t0", "time", "timestamp", "ts", "datetime", "t", "when", "clock"),
	[COLUMN_END] = WORDS("end", "endtime", "endts", "endtimestamp", "stop", "stoptime", "ended",
			     "endedat", "finish", "finishtime", "finished", "finishedat",
			     "exittime", "exit", "tend", "t1"),
	[COLUMN_DURATION] = WORDS("duration", "dur", "elapsed", "elapsedtime", "latency"),
	[COLUMN_EVENT] = WORDS("event", "eventtype", "ev", "evt", "type", "kind", "phase", "ph",
			       "action", "direction"),
	[COLUMN_FUNCTION] = WORDS("function", "functionname", "func", "funcname", "fn", "method",
				  "methodname", "symbol", "routine", "procedure", "call", "span",
				  "spanname", "operation", "op", "label"),
	[COLUMN_TID] = WORDS("tid", "threadid", "vtid", "thread", "lwp", "taskid", "task",
			     "workerid", "worker", "actor"),
	[COLUMN_PID] = WORDS("pid", "processid", "vpid", "process", "proc"),
	[COLUMN_NAME] = WORDS("threadname", "tname", "name", "comm", "procname", "taskname"),
	[COLUMN_PTID] = WORDS("ptid", "parenttid", "parentthread", "parentthreadid", "creator",
			      "creatortid", "createdby", "parent"),
	[COLUMN_CPU] = WORDS("cpu", "cpuid", "core", "coreid", "processor"),
	[COLUMN_TO] = WORDS("to", "totid", "tothread", "receiver", "recipient", "destination",
			    "dest", "dst", "target"),
};

const char *column_name(enum column column)
{
	static const char *const names[] = { "time", "end",  "duration", "event", "function", "tid",
					     "pid",  "name", "ptid",     "cpu",   "to" };

	return names[column];
}

/* Splits at punctuation, and where a capital follows a small letter. */
static GPtrArray *split_words(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
	const char *start = NULL;
	gunichar last = 0;

	for (const char *next = plain;; next = g_utf8_next_char(next)) {
		gunichar c = g_utf8_get_char(next);
		bool inside = g_unichar_isalnum(c);

		if (start && (!inside || (g_unichar_isupper(c) && g_unichar_islower(last)))) {
			g_ptr_array_add(words, g_utf8_casefold(start, next - start));
			start = NULL;
		}
		if (!c)
			return words;
		if (inside && !start)
			start = next;
		last = c;
	}
}

static char *join_words(const GPtrArray *words)
{
	GString *joined = g_string_new(NULL);

	for (guint i = 0; i < words->len; i++)
		g_string_append(joined, words->pdata[i]);
	return g_string_free(joined, FALSE);
}

char *keyword_fold(const char *text)
{
	g_autoptr(GPtrArray) words = split_words(text);

	return join_words(words);
}

static struct heading find_synonym(const char *folded)
{
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		for (int i = 0; synonyms[column][i]; i++)
			if (strcmp(folded, synonyms[column][i]) == 0)
				return (struct heading){ column, i + 1, 0 };
	return (struct heading){ .column = COLUMN_NONE };
}

/* Takes a unit off the end, as in "time_us", "time (ms)" and "time in seconds". */
static int64_t remove_unit(GPtrArray *words)
{
	int64_t unit_ns = words->len > 1 ? time_unit(words->pdata[words->len - 1]) : 0;

	if (unit_ns)
		g_ptr_array_set_size(words, words->len - 1);
	if (unit_ns && words->len > 1 && strcmp(words->pdata[words->len - 1], "in") == 0)
		g_ptr_array_set_size(words, words->len - 1);
	return unit_ns;
}

/* The left side of "COLUMN=HEADER" is a heading itself, so it may have a unit: "time_us=T". */
static struct heading mapping_target(const char *mapping)
{
	g_autofree char *target = g_strndup(mapping, strcspn(mapping, "="));

	return heading_parse(target, NULL);
}

static bool mapping_matches(const char *mapping, const char *header)
{
	const char *wanted = strchr(mapping, '=') + 1;
	g_autofree char *one = keyword_fold(wanted), *other = keyword_fold(header);

	return *one ? strcmp(one, other) == 0 : strcmp(wanted, header) == 0;
}

struct heading heading_parse(const char *text, const char *const *mappings)
{
	if (strlen(text) > MAX_HEADING)
		return (struct heading){ .column = COLUMN_NONE };

	g_autoptr(GPtrArray) words = split_words(text);
	int64_t unit_ns = remove_unit(words);
	g_autofree char *folded = join_words(words);
	struct heading heading = find_synonym(folded);

	for (; mappings && *mappings; mappings++) {
		if (!mapping_matches(*mappings, text))
			continue;
		heading = mapping_target(*mappings);
		heading.rank = 0;
		heading.unit_ns = heading.unit_ns ? heading.unit_ns : unit_ns;
		return heading;
	}
	/* Only times have units: "cpu (ms)" is time spent, not the number of a core. */
	if (unit_ns && heading.column >= TIME_COLUMNS)
		heading.column = COLUMN_NONE;
	heading.unit_ns = unit_ns;
	return heading;
}

bool mappings_check(const char *const *mappings, GError **error)
{
	for (; mappings && *mappings; mappings++)
		if (!strchr(*mappings, '=') || mapping_target(*mappings).column == COLUMN_NONE)
			return fail_usage(
				error,
				"--column: '%s' is not COLUMN=HEADER, with a COLUMN among "
				"time, event, start, end, duration, function, tid, pid, "
				"name, ptid, cpu and to",
				*mappings);
	return true;
}

const char *mappings_find_unused(const char *const *mappings, const GPtrArray *headers)
{
	for (; mappings && *mappings; mappings++) {
		guint i = 0;

		while (i < headers->len && !mapping_matches(*mappings, headers->pdata[i]))
			i++;
		if (i == headers->len)
			return strchr(*mappings, '=') + 1;
	}
	return NULL;
}
