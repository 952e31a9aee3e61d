/* SPDX-License-Identifier: MIT */
/* Collects cells, then prints them in columns as wide as they need. */
#include "cli/render/columns.h"

#define GUTTER 2
/* A longer cell pushes the rest of its own row aside, instead of widening every row. */
#define MAX_WIDTH 60

struct columns {
	const struct terminal *terminal;
	GArray *alignments; /* one for each column */
	GPtrArray *cells;   /* of GString */
};

static void cell_destroy(void *cell)
{
	g_string_free(cell, TRUE);
}

struct columns *columns_create(const struct terminal *terminal)
{
	struct columns *columns = g_new0(struct columns, 1);

	columns->terminal = terminal;
	columns->alignments = g_array_new(FALSE, FALSE, sizeof(enum alignment));
	columns->cells = g_ptr_array_new_with_free_func(cell_destroy);
	return columns;
}

void columns_destroy(struct columns *columns)
{
	g_ptr_array_unref(columns->cells);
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
	GString *cell = g_string_new(NULL);

	g_ptr_array_add(columns->cells, cell);
	return cell;
}

void columns_put(struct columns *columns, enum style style, const char *text)
{
	styled_append(columns->terminal, columns_next(columns), style, text);
}

static size_t cell_width(const struct columns *columns, guint index)
{
	return styled_width(((const GString *) columns->cells->pdata[index])->str);
}

/* 0 for a column to leave out. The first row holds the headings. */
static size_t column_width(const struct columns *columns, guint column)
{
	guint count = columns->alignments->len;
	size_t width = 0;

	for (guint i = column + count; i < columns->cells->len; i += count)
		width = MAX(width, cell_width(columns, i));
	return width ? CLAMP(width, cell_width(columns, column), MAX_WIDTH) : 0;
}

void columns_print(const struct columns *columns)
{
	guint count = columns->alignments->len;
	g_autofree size_t *widths = g_new(size_t, count);
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint column = 0; column < count; column++)
		widths[column] = column_width(columns, column);
	for (guint row = 0; row + count <= columns->cells->len; row += count) {
		for (guint column = 0; column < count; column++) {
			if (widths[column] == 0)
				continue;

			const GString *cell = columns->cells->pdata[row + column];
			int spare = MAX((int) widths[column] - (int) styled_width(cell->str), 0);
			bool right = g_array_index(columns->alignments, enum alignment, column) ==
				     ALIGN_RIGHT;

			g_string_append_printf(line, "%*s%s%*s", right ? spare : 0, "", cell->str,
					       (right ? 0 : spare) + GUTTER, "");
		}
		terminal_put_line(columns->terminal, line);
	}
}
