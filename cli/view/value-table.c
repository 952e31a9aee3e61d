/* SPDX-License-Identifier: MIT */
/* Writes the values of as many calls as there is room for, the longest calls first. */
#include "cli/view/value-table.h"

#include "cli/model/values.h"

/* For each call of the page's budget. At the default, the values add a few MB at most. */
#define BYTES_PER_CALL 24

struct candidate {
	const struct span *call;
	uint32_t row; /* in the table of spans, or of the slowest calls */
	bool slowest;
};

static GArray *find_candidates(const struct digest *digest)
{
	const GPtrArray *rows = digest->spans[SPANS_CALLS].rows;
	GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	uint32_t row = 0;

	for (guint i = 0; i < rows->len; i++) {
		const GArray *spans = ((const struct span_row *) rows->pdata[i])->spans;

		for (guint j = 0; j < spans->len; j++, row++) {
			const struct span *call = &g_array_index(spans, struct span, j);

			if (!call->merged && call->details)
				g_array_append_vals(candidates,
						    &(struct candidate){ call, row, false }, 1);
		}
	}
	row = 0;
	for (guint i = 0; i < digest->slowest->len; i++) {
		const struct slowest_calls *slowest = digest->slowest->pdata[i];

		for (unsigned int j = 0; slowest && j < slowest->count; j++, row++)
			if (slowest->calls[j].details)
				g_array_append_vals(
					candidates,
					&(struct candidate){ &slowest->calls[j], row, true }, 1);
	}
	return candidates;
}

/* A function's slowest calls are few, and are the ones that a reader is led to. */
static int by_interest(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	int64_t a_ns = span_length(a->call), b_ns = span_length(b->call);

	if (a->slowest != b->slowest)
		return a->slowest ? -1 : 1;
	return (a_ns < b_ns) - (a_ns > b_ns);
}

static int by_row(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->slowest != b->slowest)
		return a->slowest ? 1 : -1;
	return (a->row > b->row) - (a->row < b->row);
}

static void pack_values(struct pack *pack, GBytes *values)
{
	g_autoptr(GString) arguments = g_string_new(NULL), result = g_string_new(NULL);
	struct value value;

	for (size_t at = 0; values_next(values, &at, &value);) {
		if (!value_is_result(&value))
			g_string_append_printf(arguments, "%s%s = ", arguments->len ? ", " : "",
					       value.name);
		value_describe(value_is_result(&value) ? result : arguments, &value);
	}
	pack_text(pack, "arguments", arguments->str);
	pack_text(pack, "result", result->str);
}

void value_table_pack(struct pack *pack, const struct digest *digest)
{
	g_autoptr(GArray) candidates = find_candidates(digest);
	size_t room = digest->spans[SPANS_CALLS].budget * BYTES_PER_CALL;
	guint kept = 0;

	g_array_sort(candidates, by_interest);
	for (size_t used = 0; kept < candidates->len && used < room; kept++)
		used += g_bytes_get_size(
			g_array_index(candidates, struct candidate, kept).call->details);

	pack_table(pack, "valuesLeftOut");
	pack_number(pack, "calls", candidates->len - kept);
	pack_end_row(pack);

	g_array_set_size(candidates, kept);
	g_array_sort(candidates, by_row);
	pack_table(pack, "values");
	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

		pack_number(pack, "slowest", candidate->slowest);
		pack_delta(pack, "row", candidate->row);
		pack_values(pack, candidate->call->details);
		pack_end_row(pack);
	}
}
