/* SPDX-License-Identifier: MIT */
/*
 * The forms of a function_graph line. They are those of the kernel's
 * kernel/trace/trace_functions_graph.c, where nearly every column is an option, and of trace-cmd.
 */
#include "cli/read/import/ftrace-line.h"

#include "cli/read/import/log.h"
#include "cli/read/text/times.h"

#include <string.h>

#define TASK " *+(?<task>.{0,40}?)-(?<tid>\\d++)"
/* A character before the duration flags a slow call; each level indents by two. */
#define CALL                                                                              \
	" *+(?:[-+!#*@$] *+)?(?:(?<duration>\\d++(?:\\.\\d*+)?) us *+)?\\|(?<indent> *+)" \
	"(?:(?<function>[^\\s(){}/][^(){}]*?) *+\\(.*?\\)(?:(?<leaf>;)| \\{)(?:$| )"      \
	"|\\}(?: /\\* (?<tail>[^\\s=]++(?: \\[\\w++\\])?)(?: |$))?)"

/* How trace-cmd begins a line: with the task, CPU, time and kind of its record. */
#define RECORD                                                            \
	"^(?:\\S+: (?= ))?" TASK " ++\\[?(?<cpu>\\d++)\\]? *?[\\w.]{0,6}" \
	" ++(?<time>\\d++\\.\\d++): funcgraph_e(?:ntry|(?<exit>x)it):"
/* The record's fields as they are, in any order; or in the kernel's own print format. */
#define FIELD(name, pattern) "(?=.*?\\b" name "=(?<" name ">" pattern "))"
#define NUMBER "0x[[:xdigit:]]++|\\d++"

enum form {
	FORM_TRACEFS,
	FORM_REPORT,
	FORM_FIELDS,
	FORM_ARROWS,
	FORM_SWITCH,
	FORM_LOST,
	FORM_OTHER,
	FORM_COUNT,
};

static const char *const expressions[FORM_COUNT] = {
	[FORM_TRACEFS] = "^(?: *+(?<time>\\d++\\.\\d++) \\|)?"
			 "(?: *+(?<relative>\\d++) us \\|(?= *+\\d++\\)))?"
			 "(?: *+(?<cpu>\\d++)\\))?"
			 "(?:" TASK " *+\\|)?"
			 "(?: *+[\\w.]{4,6} \\|)?" CALL,
	[FORM_REPORT] = RECORD CALL,
	[FORM_FIELDS] = RECORD FIELD("func", "\\S++(?: \\[\\w++\\])?") FIELD(
		"depth", NUMBER) "(?:" FIELD("calltime", NUMBER) FIELD("rettime", NUMBER) ")?",
	[FORM_ARROWS] = RECORD
	" *+(?:-->|<--) (?<func>\\S++(?: \\[\\w++\\])?) \\((?<depth>\\d++)\\)"
	"(?: \\(start: (?<calltime>[[:xdigit:]]++) ++end: (?<rettime>[[:xdigit:]]++)\\))?",
	[FORM_SWITCH] = "^ *+(?<cpu>\\d++)\\)" TASK " *+=> *+(?<next>.*)-(?<nexttid>\\d++)$",
	[FORM_LOST] = "^CPU:(?<cpu>\\d++) \\[(?:LOST )?(?<lost>\\d*+) ?EVENTS",
	[FORM_OTHER] =
		("^ *+(?:#|$|-++$|\\(Overruns:|=> |cpus=|CPU \\d++ is empty|version = )"
		 "|\\| *+/\\*|\\*/$|==========>|<==========| \\d++\\.\\d++: (?!funcgraph_)\\w"),
};

struct ftrace_syntax {
	GRegex *forms[FORM_COUNT];
};

struct ftrace_syntax *ftrace_syntax_create(void)
{
	struct ftrace_syntax *syntax = g_new(struct ftrace_syntax, 1);

	for (enum form form = 0; form < FORM_COUNT; form++)
		syntax->forms[form] =
			g_regex_new(expressions[form], G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	return syntax;
}

void ftrace_syntax_destroy(struct ftrace_syntax *syntax)
{
	for (enum form form = 0; form < FORM_COUNT; form++)
		g_regex_unref(syntax->forms[form]);
	g_free(syntax);
}

/*
 * The text of a named group, ended in place with a NUL; NULL if the group did not match. No group
 * starts where another ends, so the NUL overwrites none of them.
 */
static char *cut_group(const GMatchInfo *match, const char *name, char *text)
{
	int start, end;

	if (!g_match_info_fetch_named_pos(match, name, &start, &end) || start < 0)
		return NULL;
	text[end] = '\0';
	return text + start;
}

static int group_length(const GMatchInfo *match, const char *name)
{
	int start, end;

	return g_match_info_fetch_named_pos(match, name, &start, &end) ? end - start : 0;
}

static int64_t read_time(const char *text, int64_t unit_ns, struct ftrace_line *line)
{
	if (!text)
		return TIME_UNKNOWN;

	struct time_value value = time_parse(text, unit_ns, '.');

	if (value.form == TIME_OUT_OF_RANGE || value.ns > FTRACE_MAX_NS)
		line->kind = FTRACE_MALFORMED;
	return value.ns;
}

static void read_call(const GMatchInfo *match, char *text, struct ftrace_line *line)
{
	line->depth = MAX(group_length(match, "indent") / 2, 1) - 1;
	line->function = cut_group(match, "function", text);
	line->kind = group_length(match, "leaf") ? FTRACE_LEAF : FTRACE_ENTRY;
	if (!line->function) {
		line->kind = FTRACE_RETURN;
		line->function = cut_group(match, "tail", text);
	}
	line->time_ns = read_time(cut_group(match, "time", text), NS_PER_S, line);
	if (line->time_ns == TIME_UNKNOWN)
		line->time_ns = read_time(cut_group(match, "relative", text), NS_PER_US, line);
	line->duration_ns = read_time(cut_group(match, "duration", text), NS_PER_US, line);
	if (line->kind != FTRACE_ENTRY && line->duration_ns == TIME_UNKNOWN)
		line->kind = FTRACE_MALFORMED;
}

static uint64_t read_number(const char *text, int base)
{
	return text ? g_ascii_strtoull(text, NULL, g_str_has_prefix(text, "0x") ? 16 : base) : 0;
}

/* BASE is that of times with no "0x". */
static void read_raw_call(const GMatchInfo *match, char *text, int base, struct ftrace_line *line)
{
	bool has_times = group_length(match, "rettime") > 0;
	uint64_t start = read_number(cut_group(match, "calltime", text), base);
	uint64_t end = read_number(cut_group(match, "rettime", text), base);
	uint64_t depth = read_number(cut_group(match, "depth", text), 10);

	line->kind = group_length(match, "exit") ? FTRACE_RETURN : FTRACE_ENTRY;
	line->function = cut_group(match, "func", text);
	line->depth = MIN(depth, UINT32_MAX);
	line->time_ns = read_time(cut_group(match, "time", text), NS_PER_S, line);
	/* A task that moved to another CPU may find that one's clock a little behind. */
	line->duration_ns = end > start ? MIN(end - start, FTRACE_MAX_NS) : 0;
	if (line->kind == FTRACE_RETURN && !has_times)
		line->kind = FTRACE_MALFORMED;
}

static struct ftrace_line read_match(enum form form, const GMatchInfo *match, char *text)
{
	struct ftrace_line line = { .kind = FTRACE_SWITCH };
	const char *cpu = cut_group(match, "cpu", text);
	guint64 number = cpu ? g_ascii_strtoull(cpu, NULL, 10) : 0;

	if (number > LOG_MAX_CPU)
		return (struct ftrace_line){ .kind = FTRACE_MALFORMED };
	line.cpu = number;
	if (form == FORM_LOST) {
		number = g_ascii_strtoull(cut_group(match, "lost", text), NULL, 10);
		line.kind = FTRACE_LOST;
		line.lost = CLAMP(number, 1, UINT32_MAX);
		return line;
	}
	line.task.name = cut_group(match, "task", text);
	line.task.tid = cut_group(match, "tid", text);
	if (form == FORM_FIELDS || form == FORM_ARROWS) {
		read_raw_call(match, text, form == FORM_ARROWS ? 16 : 10, &line);
		return line;
	}
	if (form != FORM_SWITCH) {
		read_call(match, text, &line);
		return line;
	}
	line.next.name = cut_group(match, "next", text);
	line.next.tid = cut_group(match, "nexttid", text);
	return line;
}

struct ftrace_line ftrace_line_parse(const struct ftrace_syntax *syntax, char *text)
{
	g_strchomp(text);
	for (enum form form = 0; form < FORM_COUNT; form++) {
		g_autoptr(GMatchInfo) match = NULL;

		if (g_regex_match(syntax->forms[form], text, 0, &match))
			return form == FORM_OTHER ? (struct ftrace_line){ .kind = FTRACE_OTHER }
						  : read_match(form, match, text);
	}
	return (struct ftrace_line){ .kind = FTRACE_MALFORMED };
}
