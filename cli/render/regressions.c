/* SPDX-License-Identifier: MIT */
/* The verdict of --fail-above, for the log of a build. */
#include "cli/render/labels.h"
#include "cli/render/report.h"
#include "cli/util/error.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

/* JSON has all. */
#define MAX_TOLD 10

static void tell_regression(const struct regression *found)
{
	g_autofree char *name = function_label(found->function);
	g_autoptr(GString) line = g_string_new(name);

	if (found->thread)
		g_string_append_printf(line, " on %s", thread_name(found->thread));
	g_string_append_printf(
		line, " got slower: %s%s to %s", found->sampled ? "an estimated " : "",
		format_duration(found->before_ns).text, format_duration(found->now_ns).text);
	if (found->before_ns > 0)
		g_string_append_printf(
			line, ", +%.1f%%",
			100 * ((double) found->now_ns / (double) found->before_ns - 1));
	if (!found->sampled && found->calls_now != found->calls_before)
		g_string_append_printf(line, ", in %s instead of %s",
				       counted(found->calls_now, "call").text,
				       format_count(found->calls_before).text);
	notice("%s", line->str);
}

void regressions_tell(const struct regressions *regressions)
{
	const GArray *found = regressions->found;

	for (guint i = 0; i < MIN(found->len, MAX_TOLD); i++)
		tell_regression(&g_array_index(found, struct regression, i));
	notice("%s of %s grew by more than %g%% and by more than noise",
	       found->len ? format_count(found->len).text : "none",
	       counted(regressions->judged, "function").text, 100 * regressions->limit);
}
