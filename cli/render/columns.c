/* SPDX-License-Identifier: MIT */
/* Collects cells, then prints them in columns as wide as they need. */
#include "cli/render/columns.h"

#include <string.h>

#define GUTTER 2
#define BAR_WIDTH 8
/* A longer cell pushes the rest of its own row aside, instead of widening every row. */
#define MAX_WIDTH 60

struct columns {
	const struct terminal *terminal;
	GArray *alignments; /* one for each column */
	GString *text;      /* the finished cells, each with its final zero */
	GString *cell;      /* the latest */
	guint cells;
};

struct columns *columns_create(const struct terminal *terminal)
{
	struct columns *columns = g_new0(struct columns, 1);

	columns->terminal = terminal;
	columns->alignments = g_array_new(FALSE, FALSE, sizeof(enum alignment));
	columns->text = g_string_new(NULL);
	columns->cell = g_string_new(NULL);
	return columns;
}

void columns_destroy(struct columns *columns)
{
	g_string_free(columns->text, TRUE);
	g_string_free(columns->cell, TRUE);
	g_array_unref(columns->alignments);
	g_free(columns);
}

void columns_add(struct columns *columns, const char *heading, enum alignment alignment)
{
	g_array_append_val(columns->alignments, alignment);
	columns_put(columns, STYLE_STRONG, heading);
}

GString *columns_next(struct columns *columns)
{
	if (columns->cells++ > 0)
		g_string_append_len(columns->text, columns->cell->str,
				    (gssize) strlen(columns->cell->str) + 1);
	return g_string_truncate(columns->cell, 0);
}

void columns_put(struct columns *columns, enum style style, const char *text)
{
	styled_append(columns->terminal, columns_next(columns), style, text);
}

/* The cell at *OFFSET, which moves on to the next. */
static const char *take_cell(const struct columns *columns, size_t *offset)
{
	const char *cell =
		*offset < columns->text->len ? columns->text->str + *offset : columns->cell->str;

	*offset += strlen(cell) + 1;
	return cell;
}

/* 0 for a column to leave out. The first row holds the headings. */
static size_t *column_widths(const struct columns *columns)
{
	guint count = columns->alignments->len;
	size_t *widths = g_new0(size_t, count), offset = 0;

	for (guint i = 0; i < columns->cells; i++) {
		size_t width = styled_width(take_cell(columns, &offset));

		if (i >= count)
			widths[i % count] = MAX(widths[i % count], width);
	}
	offset = 0;
	for (guint column = 0; column < count; column++) {
		size_t heading = styled_width(take_cell(columns, &offset));

		if (widths[column])
			widths[column] = CLAMP(widths[column], heading, MAX_WIDTH);
	}
	return widths;
}

void columns_print(const struct columns *columns)
{
	guint count = columns->alignments->len;
	g_autofree size_t *widths = column_widths(columns);
	g_autoptr(GString) line = g_string_new(NULL);
	size_t offset = 0;

	for (guint row = 0; row + count <= columns->cells; row += count) {
		for (guint column = 0; column < count; column++) {
			const char *cell = take_cell(columns, &offset);

			if (widths[column] == 0)
				continue;

			int spare = MAX((int) widths[column] - (int) styled_width(cell), 0);
			bool right = g_array_index(columns->alignments, enum alignment, column) ==
				     ALIGN_RIGHT;

			g_string_append_printf(line, "%*s%s%*s", right ? spare : 0, "", cell,
					       (right ? 0 : spare) + GUTTER, "");
		}
		terminal_put_line(columns->terminal, line);
	}
}

void columns_put_share(struct columns *columns, double share)
{
	const struct terminal *terminal = columns->terminal;
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	int length = (int) (CLAMP(share, 0, 1) * BAR_WIDTH * 8 + 0.5);
	g_autoptr(GString) bar = g_string_new(NULL);

	styled_printf(terminal, columns_next(columns), STYLE_PLAIN, "%.1f%%", 100 * share);
	for (int i = 0; i < length / 8; i++)
		g_string_append(bar, terminal->unicode ? "█" : "#");
	if (terminal->unicode)
		g_string_append(bar, eighths[length % 8]);
	columns_put(columns, STYLE_ACCENT, bar->str);
}
