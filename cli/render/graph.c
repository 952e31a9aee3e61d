/* SPDX-License-Identifier: MIT */
/* Walks a graph's branches, folds the small ones, and prints the rest. */
#include "cli/render/graph.h"

#include "cli/render/caveats.h"
#include "cli/render/columns.h"
#include "cli/render/json.h"
#include "cli/render/labels.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#define OTHER_CALLS "[other calls]"
/* Deeper levels are numbered instead, so that the names stay on the screen. */
#define MAX_INDENT 24
#define FOLDED_NAMES 3
/* A line of sole callers names this many, and the last. */
#define CHAIN_NAMES 3

/* The branches of one level, parted by the view's limits. */
struct level {
	GPtrArray *shown, *folded;
	struct graph_figures folded_sum;
	struct graph_figures whole; /* that their shares are of */
	guint depth;
};

static void level_clear(struct level *level)
{
	g_ptr_array_unref(level->shown);
	g_ptr_array_unref(level->folded);
}

typedef struct level Level;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Level, level_clear)

static bool is_large(const struct graph_view *view, const struct level *level,
		     const struct graph_branch *branch)
{
	const struct graph_figures *own = &branch->figures, *whole = &level->whole;
	bool callers = view->graph->options.callers;

	if (view->max_depth && level->depth >= view->max_depth)
		return false;
	/* Who makes the calls matters too, even if they are short. */
	if (callers &&
	    (level->depth == 0 ||
	     (own->calls && (double) own->calls >= view->min_share * (double) whole->calls)))
		return true;
	return (double) own->total_ns >= view->min_share * (double) whole->total_ns;
}

static struct level level_of(const struct graph_view *view, const GArray *branches,
			     struct graph_figures whole, guint depth)
{
	struct level level = { g_ptr_array_new(), g_ptr_array_new(), { 0 }, whole, depth };

	for (guint i = 0; i < branches->len; i++) {
		struct graph_branch *branch = &g_array_index(branches, struct graph_branch, i);
		bool large = is_large(view, &level, branch);

		g_ptr_array_add(large ? level.shown : level.folded, branch);
		if (!large)
			graph_figures_add(&level.folded_sum, &branch->figures);
	}
	return level;
}

static struct level top_level(const struct graph_view *view)
{
	struct graph_figures whole = { 0 };

	for (guint i = 0; i < view->roots->len; i++)
		graph_figures_add(&whole,
				  &g_array_index(view->roots, struct graph_branch, i).figures);
	return level_of(view, view->roots, whole, 0);
}

static struct graph_figures whole_for(const struct graph_view *view, const struct level *level,
				      const struct graph_branch *branch)
{
	return view->graph->options.callers && level->depth == 0 ? branch->figures : level->whole;
}

struct printer {
	const struct graph_view *view;
	const struct terminal *terminal;
	struct columns *columns;
	GString *indent;
	bool folded, recursive; /* some line was */
};

static void put_figures(struct printer *printer, enum style style,
			const struct graph_figures *figures, const struct graph_figures *whole)
{
	bool sampled = printer->view->graph->measure == MEASURE_SAMPLES;
	const char *about = sampled ? "~" : "";

	styled_printf(printer->terminal, columns_next(printer->columns), style, "%s%s", about,
		      format_duration(figures->total_ns).text);
	styled_printf(printer->terminal, columns_next(printer->columns), style, "%.1f%%",
		      100 * (double) figures->total_ns / (double) MAX(whole->total_ns, 1));
	styled_printf(printer->terminal, columns_next(printer->columns), style, "%s%s", about,
		      format_duration(figures->self_ns).text);
	columns_put(printer->columns, style,
		    format_count(sampled ? figures->samples : figures->calls).text);
}

static GString *begin_name(struct printer *printer, guint depth, bool last)
{
	static const char *const forks[2][2] = { { "|- ", "`- " }, { "├─ ", "└─ " } };
	GString *cell = columns_next(printer->columns);

	if (depth > 0)
		styled_printf(printer->terminal, cell, STYLE_FAINT, "%s%s", printer->indent->str,
			      forks[printer->terminal->unicode][last]);
	if (depth > MAX_INDENT)
		styled_printf(printer->terminal, cell, STYLE_FAINT, "[%u] ", depth);
	return cell;
}

static void put_name(struct printer *printer, GString *cell, const struct graph_branch *branch,
		     bool with_place)
{
	const struct terminal *terminal = printer->terminal;
	const struct function *function = branch->function;
	g_autofree char *name = function ? function_label(function) : g_strdup(OTHER_CALLS);
	g_autofree char *place = function ? function_place(function) : g_strdup("");

	styled_append(terminal, cell, STYLE_PLAIN, name);
	if (branch->recursive)
		styled_append(terminal, cell, STYLE_ACCENT, "  (recursive)");
	else if (with_place && *place)
		styled_printf(terminal, cell, STYLE_FAINT, "  %s", place);
	if (branch->muted_calls)
		styled_printf(terminal, cell, STYLE_CAUTION,
			      "  (muted; %s more have no time and no caller)",
			      format_count(branch->muted_calls).text);
	else if (branch->muted)
		styled_append(terminal, cell, STYLE_CAUTION, "  (muted; timed calls only)");
	printer->recursive |= branch->recursive;
}

static void put_folded(struct printer *printer, const struct level *level)
{
	put_figures(printer, STYLE_FAINT, &level->folded_sum, &level->whole);

	GString *cell = begin_name(printer, level->depth, true);
	g_autoptr(GString) text = g_string_new("...");

	for (guint i = 0; i < MIN(level->folded->len, FOLDED_NAMES); i++) {
		const struct graph_branch *branch = level->folded->pdata[i];
		g_autofree char *name =
			bare_function_name(branch->function ? branch->function->name : OTHER_CALLS);

		g_string_append_printf(text, "%s %s", i ? "," : "", name);
	}
	if (level->folded->len > FOLDED_NAMES)
		g_string_append_printf(text, " and %s more",
				       format_count(level->folded->len - FOLDED_NAMES).text);
	styled_append(printer->terminal, cell, STYLE_FAINT, text->str);
	printer->folded = true;
}

/* The caller through which all of a branch's calls came, or NULL. */
static const struct graph_branch *sole_caller(const struct graph_branch *branch,
					      const GArray *callers)
{
	const struct graph_branch *first = (const struct graph_branch *) callers->data;

	return callers->len == 1 && !first->recursive && first->function &&
			       first->figures.calls == branch->figures.calls &&
			       first->figures.total_ns == branch->figures.total_ns
		       ? first
		       : NULL;
}

/* Sole callers would each repeat the same figures, so they share the branch's line. */
static GArray *put_chain(struct printer *printer, GString *cell, const struct graph_branch *branch,
			 GArray *callers)
{
	g_autofree char *name = NULL;
	guint length = 0;

	for (const struct graph_branch *next; (next = sole_caller(branch, callers));) {
		GArray *further = graph_children(printer->view->graph, next);

		g_free(name);
		name = bare_function_name(next->function->name);
		if (++length <= CHAIN_NAMES)
			styled_printf(printer->terminal, cell, STYLE_PLAIN, " < %s", name);
		g_array_unref(callers);
		callers = further;
	}
	if (length > CHAIN_NAMES)
		styled_printf(printer->terminal, cell, STYLE_PLAIN, "%s < %s",
			      length > CHAIN_NAMES + 1 ? " < ..." : "", name);
	printer->folded |= length > CHAIN_NAMES + 1;
	return callers;
}

static void put_level(struct printer *printer, const struct level *level)
{
	const struct graph_view *view = printer->view;
	bool chains = view->graph->options.callers && level->depth > 0 && view->min_share > 0 &&
		      !view->max_depth;
	const char *passing = printer->terminal->unicode ? "│  " : "|  ";
	size_t indent = printer->indent->len;

	for (guint i = 0; i < level->shown->len; i++) {
		const struct graph_branch *branch = level->shown->pdata[i];
		struct graph_figures whole = whole_for(view, level, branch);
		bool last = i + 1 == level->shown->len && level->folded->len == 0;
		g_autoptr(GArray) children = graph_children(view->graph, branch);

		put_figures(printer, STYLE_PLAIN, &branch->figures, &whole);

		GString *cell = begin_name(printer, level->depth, last);

		put_name(printer, cell, branch, !chains || !sole_caller(branch, children));
		if (chains)
			children = put_chain(printer, cell, branch, children);

		g_auto(Level) below = level_of(view, children, whole, level->depth + 1);

		if (level->depth > 0 && level->depth < MAX_INDENT)
			g_string_append(printer->indent, last ? "   " : passing);
		put_level(printer, &below);
		g_string_truncate(printer->indent, indent);
	}
	if (level->folded->len > 0)
		put_folded(printer, level);
}

static void print_title(const struct graph_view *view, const struct terminal *terminal)
{
	const struct call_graph *graph = view->graph;

	terminal_say(terminal, STYLE_STRONG, "%s; %s, summed over threads",
		     graph->options.callers
			     ? "Callers, each with its part of the function's figures"
			     : "The call tree",
		     measure_label(graph->measure));
	print_caveats(terminal, view->model);
}

void graph_print_text(const struct graph_view *view, const struct terminal *terminal)
{
	g_autoptr(Columns) columns = columns_create(terminal);
	g_autoptr(GString) indent = g_string_new(NULL);
	g_auto(Level) level = top_level(view);
	struct printer printer = { view, terminal, columns, indent, false, false };

	print_title(view, terminal);
	if (view->roots->len == 0)
		return;
	fputc('\n', terminal->out);
	columns_add(columns, "TOTAL", ALIGN_RIGHT);
	columns_add(columns, "", ALIGN_RIGHT);
	columns_add(columns, "SELF", ALIGN_RIGHT);
	columns_add(columns, view->graph->measure == MEASURE_SAMPLES ? "SAMPLES" : "CALLS",
		    ALIGN_RIGHT);
	columns_add(columns, "FUNCTION", ALIGN_LEFT);
	put_level(&printer, &level);
	columns_print(columns);
	bool muted = view->graph->measure != MEASURE_SAMPLES && view->model->any_muted;

	if (printer.folded || printer.recursive || muted)
		fputc('\n', terminal->out);
	if (muted)
		terminal_say(
			terminal, STYLE_FAINT,
			"--light: a muted call is in no path; its time and its callees are its caller's");
	if (printer.recursive)
		terminal_say(terminal, STYLE_FAINT, "(recursive): %s",
			     view->graph->options.callers
				     ? "the time of these calls is in that of the outer ones"
				     : "what it calls is under the same function further up");
	if (printer.folded && !view->max_depth)
		terminal_say(terminal, STYLE_FAINT,
			     "...: branches under %g%%%s; --min-share 0 unfolds them",
			     100 * view->min_share,
			     view->graph->options.callers ? ", or sole callers" : "");
}

/* Samples are no calls, and give no exact time. */
static void json_figures(struct json *json, const struct graph_view *view,
			 const struct graph_figures *figures, uint64_t muted_calls)
{
	if (view->graph->measure != MEASURE_SAMPLES) {
		json_uint(json, "calls", figures->calls + muted_calls);
		json_int(json, "total_ns", figures->total_ns);
		json_int(json, "self_ns", figures->self_ns);
		return;
	}
	json_null(json, "calls");
	json_null(json, "total_ns");
	json_null(json, "self_ns");
	json_uint(json, "samples", figures->samples);
	json_uint(json, "self_samples", figures->self_samples);
	json_int(json, "sampled_cpu_ns", figures->total_ns);
	json_int(json, "self_sampled_cpu_ns", figures->self_ns);
}

static void json_level(struct json *json, const char *key, const struct graph_view *view,
		       const struct level *level)
{
	json_begin_array(json, key);
	for (guint i = 0; i < level->shown->len && !ferror(json->out); i++) {
		const struct graph_branch *branch = level->shown->pdata[i];
		g_autoptr(GArray) children = graph_children(view->graph, branch);
		g_auto(Level) below =
			level_of(view, children, whole_for(view, level, branch), level->depth + 1);

		json_begin_object(json, NULL);
		json_string(json, "name", branch->function ? branch->function->name : OTHER_CALLS);
		json_figures(json, view, &branch->figures, branch->muted_calls);
		json_bool(json, "recursive", branch->recursive);
		json_bool(json, "muted", branch->muted);
		if (branch->muted)
			json_uint(json, "timed_calls", branch->figures.calls);
		json_source(json, branch->function ? branch->function : &(struct function){ 0 });
		json_level(json, "children", view, &below);
		json_end_object(json);
	}
	json_end_array(json);
	if (level->folded->len == 0)
		return;
	json_begin_object(json, "folded");
	json_uint(json, "branches", level->folded->len);
	json_figures(json, view, &level->folded_sum, 0);
	json_end_object(json);
}

void graph_print_json(const struct graph_view *view, FILE *out)
{
	struct json json = { .out = out, .line_depth = G_MAXUINT };
	g_auto(Level) level = top_level(view);

	json_begin_object(&json, NULL);
	json_losses(&json, view->model);
	json_string(&json, "measure", measure_key(view->graph->measure));
	json_muted(&json, view->model);
	json_level(&json, "roots", view, &level);
	json_end_object(&json);
}
