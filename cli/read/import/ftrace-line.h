/* SPDX-License-Identifier: MIT */
/* One line of function_graph text, as tracefs or `trace-cmd report` prints it. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* 73 years, so that adding up three such times cannot overflow. */
#define FTRACE_MAX_NS (INT64_MAX / 4)

enum ftrace_kind {
	FTRACE_OTHER, /* a header, a comment, an interrupt arrow or another event */
	FTRACE_MALFORMED,
	FTRACE_ENTRY,  /* "name() {" */
	FTRACE_LEAF,   /* "name();" */
	FTRACE_RETURN, /* "}", perhaps with the name in a comment */
	FTRACE_SWITCH, /* "task-1 => task-2" */
	FTRACE_LOST,
};

struct ftrace_task {
	const char *name; /* or NULL */
	const char *tid;  /* NULL if the line does not say */
};

/* The strings point into the line. */
struct ftrace_line {
	enum ftrace_kind kind;
	int64_t time_ns, duration_ns; /* or TIME_UNKNOWN */
	int cpu;                      /* 0 if the line does not say */
	struct ftrace_task task, next;
	uint32_t depth;
	const char *function; /* a name, an address as "0x...", or NULL */
	uint64_t lost;
};

struct ftrace_syntax;

struct ftrace_syntax *ftrace_syntax_create(void);
void ftrace_syntax_destroy(struct ftrace_syntax *syntax);
typedef struct ftrace_syntax FtraceSyntax;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FtraceSyntax, ftrace_syntax_destroy)

/* Cuts TEXT into strings. */
struct ftrace_line ftrace_line_parse(const struct ftrace_syntax *syntax, char *text);
