/* SPDX-License-Identifier: MIT */
/* Text in aligned columns. */
#pragma once

#include "cli/render/terminal.h"

enum alignment {
	ALIGN_LEFT,
	ALIGN_RIGHT,
};

struct columns *columns_create(const struct terminal *terminal);
void columns_destroy(struct columns *columns);
typedef struct columns Columns;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_destroy)

/* Add every column before the first cell. One whose cells all stay empty is not printed. */
void columns_add(struct columns *columns, const char *heading, enum alignment alignment);
/* The next cell, row by row, for styled_append(). It is finished when another is begun. */
GString *columns_next(struct columns *columns);
/* The next cell, holding TEXT. */
void columns_put(struct columns *columns, enum style style, const char *text);
/* Two cells: a percentage and a bar. */
void columns_put_share(struct columns *columns, double share);
void columns_print(const struct columns *columns);
