/* SPDX-License-Identifier: MIT */
/*
 * What all reading commands share: the selection and symbol options, the TRACE operand, and a pass
 * over the trace.
 *
 *	g_autoptr(Input) input = input_create();
 *	if (!input_parse(input, context, argc, argv, error)) ...
 *	g_autoptr(Model) model = input_read(input, &mine.sink, error);
 *	g_autoptr(GArray) rows = threads_in_tree_order(model, &input->selection);
 */
#pragma once

#include "cli/model/order.h"

#define DEFAULT_TRACE "threadline.trace"

struct input {
	char *directory;
	bool directory_given;
	struct selection selection;
	char **subjects;      /* see input_keep_callers() */
	bool without_callees; /* the command lists only the functions that match */
	char *sysroot;
	char **symbol_files;
	/* During input_read(), for a sink that needs to intern or look up something. */
	struct model *model;

	struct symbols *symbols; /* the rest is its own */
	bool warned, told_empty;
};

struct input *input_create(void);
void input_destroy(struct input *input);
typedef struct input Input;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_destroy)

/* Adds the shared options to CONTEXT, parses the command line, and takes the one TRACE operand. */
bool input_parse(struct input *input, GOptionContext *context, int argc, char **argv,
		 GError **error);
/* Moves the patterns of --function to `subjects`, so that they hide no caller from the sink. */
void input_keep_callers(struct input *input);
/* For a command that goes on to read another trace with the same options. */
void input_set_directory(struct input *input, const char *directory);

/*
 * One pass: gives SINK, which may be NULL, the selected events, and returns the finished model.
 * The first pass over a directory warns if it is incomplete, of losses, and of a selection that
 * matches nothing.
 */
struct model *input_read(struct input *input, struct sink *sink, GError **error);
/* For --on-cpu: an error unless the trace has scheduling or samples. */
bool input_require_cpu(const struct input *input, const struct model *model, GError **error);
/* For --samples: an error unless the trace was sampled. */
bool input_require_samples(const struct input *input, const struct model *model, GError **error);
/* For a command that found no call to show: says why that may be, unless the pass has. */
void input_explain_no_calls(const struct input *input, const struct model *model);
