/* SPDX-License-Identifier: MIT */
/* The lines under a title, and the notes after a call. */
#include "cli/render/caveats.h"

#include "cli/render/labels.h"
#include "cli/util/shell.h"

void print_filters(const struct terminal *terminal, const char *lead, const struct model *model)
{
	g_autoptr(GString) line = g_string_new(lead);

	for (guint i = 0; i < model->filters->len; i++) {
		const struct trace_filter *filter =
			&g_array_index(model->filters, struct trace_filter, i);
		g_autofree char *value = shell_word(filter->value);

		styled_printf(terminal, line, STYLE_ACCENT, " --%s", filter->name);
		if (*filter->value)
			styled_printf(terminal, line, STYLE_ACCENT, " %s", value);
		if (!filter->matched)
			styled_append(terminal, line, STYLE_CAUTION, " (matched nothing)");
	}
	if (model->filters->len > 0)
		terminal_put_line(terminal, line);
}

void print_caveats(const struct terminal *terminal, const struct model *model)
{
	g_autofree char *losses = model_describe_losses(model), *muted = muted_label(model);
	g_autofree char *trigger = trigger_label(model);

	print_filters(terminal, "Recorded with the filters", model);
	if (trigger)
		terminal_say(terminal, STYLE_ACCENT, "The last call to set off --trigger-slow: %s",
			     trigger);
	if (muted)
		terminal_say(terminal, STYLE_FAINT, "%s", muted);
	if (is_incomplete(model->completeness))
		terminal_say(terminal, STYLE_CAUTION, "The recording %s",
			     completeness_complaint(model->completeness));
	if (model_has_losses(model))
		terminal_say(terminal, STYLE_CAUTION, "%c%s", g_ascii_toupper(losses[0]),
			     losses + 1);
}

static const struct {
	const char *label, *key;
} measures[] = {
	[MEASURE_WALL] = { "wall time", "wall" },
	[MEASURE_ON_CPU] = { "time on a CPU", "on-cpu" },
	[MEASURE_SAMPLES] = { "CPU time estimated from samples", "samples" },
};

const char *measure_label(enum measure measure)
{
	return measures[measure].label;
}

const char *measure_key(enum measure measure)
{
	return measures[measure].key;
}

const char *call_end_note(enum call_end how)
{
	static const char *const notes[] = {
		[CALL_RETURNED] = "",
		[CALL_UNWOUND] = "  (unwound)",
		[CALL_OPEN] = "  (still open)",
		[CALL_GAP] = "  (its end was lost)",
	};

	return notes[how];
}
