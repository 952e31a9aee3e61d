/* SPDX-License-Identifier: MIT */
/* Named tables of numbers and text, stored by column and compressed. */
#include "cli/view/pack.h"

#include "cli/util/text.h"

#include <string.h>
#include <zlib.h>

/* Times are mostly noise: higher levels take several times as long to gain a few per cent. */
#define COMPRESSION_LEVEL 2

enum column_type {
	COLUMN_NUMBER,
	COLUMN_DELTA,
	COLUMN_TEXT,
};

struct column {
	GString *bytes; /* its name and type too */
	int64_t previous;
};

struct pack {
	GString *bytes;
	const char *table;
	GArray *columns;
	guint rows, next_column;
};

static void append_number(GString *out, int64_t value)
{
	/* The code of PACK_UNKNOWN is all ones, and so wraps to 0. */
	uint64_t code = (((uint64_t) value << 1) ^ (uint64_t) (value >> 63)) + 1;

	for (; code >= 0x80; code >>= 7)
		g_string_append_c(out, (char) (code | 0x80));
	g_string_append_c(out, (char) code);
}

static void append_text(GString *out, const char *text)
{
	append_number(out, text ? (int64_t) strlen(text) : PACK_UNKNOWN);
	if (text)
		g_string_append(out, text);
}

struct pack *pack_create(void)
{
	struct pack *pack = g_new0(struct pack, 1);

	pack->bytes = g_string_new(NULL);
	pack->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
	return pack;
}

static void end_table(struct pack *pack)
{
	if (!pack->table)
		return;
	append_text(pack->bytes, pack->table);
	append_number(pack->bytes, pack->rows);
	append_number(pack->bytes, pack->columns->len);
	for (guint i = 0; i < pack->columns->len; i++) {
		GString *bytes = g_array_index(pack->columns, struct column, i).bytes;

		g_string_append_len(pack->bytes, bytes->str, bytes->len);
		g_string_free(bytes, TRUE);
	}
	g_array_set_size(pack->columns, 0);
	pack->rows = 0;
}

void pack_table(struct pack *pack, const char *name)
{
	end_table(pack);
	pack->table = name;
}

static struct column *next_column(struct pack *pack, const char *name, enum column_type type)
{
	if (pack->rows == 0) {
		struct column column = { .bytes = g_string_new(NULL) };

		append_text(column.bytes, name);
		append_number(column.bytes, type);
		g_array_append_val(pack->columns, column);
	}
	g_assert(pack->next_column < pack->columns->len);
	return &g_array_index(pack->columns, struct column, pack->next_column++);
}

void pack_number(struct pack *pack, const char *column, int64_t value)
{
	append_number(next_column(pack, column, COLUMN_NUMBER)->bytes, value);
}

void pack_delta(struct pack *pack, const char *column, int64_t value)
{
	struct column *target = next_column(pack, column, COLUMN_DELTA);

	append_number(target->bytes, (int64_t) ((uint64_t) value - (uint64_t) target->previous));
	target->previous = value;
}

void pack_text(struct pack *pack, const char *column, const char *text)
{
	g_autofree char *printable = text ? text_printable(text) : NULL;

	append_text(next_column(pack, column, COLUMN_TEXT)->bytes, printable);
}

void pack_end_row(struct pack *pack)
{
	g_assert(pack->next_column == pack->columns->len);
	pack->next_column = 0;
	pack->rows++;
}

GBytes *pack_finish(struct pack *pack)
{
	end_table(pack);

	uLongf size = compressBound(pack->bytes->len);
	Bytef *compressed = g_malloc(size);

	/* With a buffer of that size, only lack of memory fails, which GLib treats as fatal too. */
	if (compress2(compressed, &size, (const Bytef *) pack->bytes->str, pack->bytes->len,
		      COMPRESSION_LEVEL) != Z_OK)
		g_error("out of memory");
	g_string_free(pack->bytes, TRUE);
	g_array_unref(pack->columns);
	g_free(pack);
	return g_bytes_new_take(compressed, size);
}
