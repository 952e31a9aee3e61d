/* SPDX-License-Identifier: MIT */
/*
 * Finds a thread's own function behind the wrapper in which std::thread starts it. The wrapper's
 * name has the type of what was given. A class is called by its operator(). For a pointer, the
 * library has sent the candidates, and the type picks one. What is left, such as a std::function or
 * a virtual method, shows only in the thread's calls.
 */
#include "cli/read/threadline/state.h"

#include "cli/analysis/sites.h"
#include "cli/util/names.h"

#include <string.h>

/* The end of the type that begins at TEXT, in a list of template arguments or parameters. */
static const char *end_of_type(const char *text)
{
	for (int depth = 0; *text; text++) {
		if (depth == 0 && strchr(",>)", *text))
			break;
		depth += (strchr("<({", *text) != NULL) - (strchr(">)}", *text) != NULL);
	}
	return text;
}

/* "Server::" for the type "void (Server::*)(int)", and "" for "void (*)(int)". To be freed. */
static char *scope_of(const char *type)
{
	const char *star = strstr(type, "*)("), *start = star;

	for (int depth = 0; start > type && (depth > 0 || start[-1] != '('); start--)
		depth += (start[-1] == ')') - (start[-1] == '(');
	return g_strndup(start, star - start);
}

/* Of a pointer to a function or a method. A name of C has no parameters to go by. */
static const struct function *pick_candidate(struct threadline *self, struct process *process,
					     struct words callable, const char *type)
{
	const char *wanted = function_parameters(type);
	const struct function *of_c = NULL;
	/* A pointer to a virtual method is no address, and the candidates may be of other objects.
	 */
	g_autofree char *scope = scope_of(type);

	for (uint32_t i = 1; wanted && i < callable.count; i++) {
		const struct function *function =
			model_function_at(self->model, process, callable.at[i]);
		const char *parameters = function_parameters(function->name);

		/* The type may go on with "noexcept". */
		if (parameters && g_str_has_prefix(wanted, parameters) &&
		    strstr(function->name, scope) && !function_is_runtime(function))
			return function;
		if (!parameters && !of_c && function->symbol && strstr(type, "(*)") &&
		    !g_str_has_prefix(function->symbol, "_Z"))
			of_c = function;
	}
	return of_c;
}

static const struct function *find_callable(struct threadline *self, struct process *process,
					    struct words callable)
{
	static const char tuple[] = "std::tuple<";
	const char *start =
		strstr(model_function_at(self->model, process, *callable.at)->name, tuple);

	if (!start)
		return NULL;
	start += strlen(tuple);

	g_autofree char *type = g_strchomp(g_strndup(start, end_of_type(start) - start));
	g_autofree char *call = g_strconcat(type, "::operator()()", NULL);

	if (g_str_has_prefix(type, "std::") && g_str_has_suffix(type, ">"))
		return NULL;
	/* A lambda's type may have the parameters of the function around it. */
	if (strstr(type, "*)(") && !strchr(">}", type[strlen(type) - 1]))
		return pick_candidate(self, process, callable, type);
	return model_function_named(self->model, call, NULL, 0);
}

void runs_describe(struct threadline *self, struct traced_thread *traced, struct words callable)
{
	struct thread *thread = traced->thread;

	if (callable.count > 0)
		thread->runs = find_callable(self, thread->process, callable);
	else if (!function_is_runtime(thread->start_routine))
		thread->runs = thread->start_routine;
	traced->seeks_function = !thread->runs;
	if (callable.count > 0)
		traced->starter =
			model_function_at(self->model, thread->process, *callable.at)->module;
}

/* The run-time calls these to pass the arguments: constructors, destructors and operators. */
static bool is_incidental(const struct function *function)
{
	g_autofree char *name = bare_function_name(function->name);
	g_auto(GStrv) scopes = g_strsplit(name, "::", -1);
	guint count = g_strv_length(scopes);
	const char *last = count ? scopes[count - 1] : "";

	return *last == '~' || (count > 1 && strcmp(last, scopes[count - 2]) == 0) ||
	       g_regex_match_simple("\\boperator\\b(?!\\(\\))", name, 0, 0);
}

/* With these, the thread's function may be missing while its callees are there. */
static bool may_lack_callers(const struct model *model)
{
	for (guint i = 0; i < model->filters->len; i++) {
		const char *name = g_array_index(model->filters, struct trace_filter, i).name;

		if (strcmp(name, "skip") == 0 || strcmp(name, "only") == 0 ||
		    strcmp(name, "patch") == 0)
			return true;
	}
	return false;
}

/* The first function of the program's that the run-time calls. */
static const struct function *first_callee(struct threadline *self,
					   const struct traced_thread *traced,
					   struct batch_reader *reader)
{
	uint64_t depth = 0, passed_at = UINT64_MAX;

	if (batch_next(reader) != BATCH_STACK || reader->stack || reader->outer != reader->depth)
		return NULL;
	for (enum batch_item_kind kind; (kind = batch_next(reader)) < BATCH_END;) {
		if (kind == BATCH_EXIT && depth > 0) {
			passed_at = --depth <= passed_at ? UINT64_MAX : passed_at;
			continue;
		}
		if (kind == BATCH_RESET)
			continue;
		if (kind != BATCH_ENTER && kind != BATCH_FRAME)
			return NULL;

		const struct function *function =
			function_at(self, traced->thread->process, reader->address);

		if (depth++ > passed_at || function_is_runtime(function))
			continue;
		/* With no traced caller, that of another module may be the callee of an untraced
		 * one. */
		if (!is_incidental(function))
			return function->symbol &&
					       (depth > 1 || function->module == traced->starter)
				       ? function
				       : NULL;
		passed_at = depth - 1;
	}
	return NULL;
}

void runs_look_in_batch(struct threadline *self, struct traced_thread *traced,
			const struct trace *trace, const struct calls_fields *fields)
{
	struct words words = fields->words;
	struct batch_reader reader;

	traced->seeks_function = false;
	if (trace->stored)
		words = (struct words){ store_fetch(trace->store, trace->stored),
					trace->stored->words };
	if (words.at && !may_lack_callers(self->model) &&
	    !batch_reader_init(&reader, words.at, words.count))
		traced->thread->runs = first_callee(self, traced, &reader);
}
