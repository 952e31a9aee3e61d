/* SPDX-License-Identifier: MIT */
/*
 * Named tables of numbers and text, stored by column and compressed; page/unpack.js reads them.
 *
 *     pack    zlib(table...)
 *     table   text:name number:rows number:columns column...
 *     column  text:name number:type value...
 *     number  0 for unknown, else 1 + its zigzag code, as LEB128
 *     text    number:length (unknown for none), then UTF-8
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The same as TIME_UNKNOWN. */
#define PACK_UNKNOWN INT64_MIN

struct pack;

struct pack *pack_create(void);
/* Frees the pack. */
GBytes *pack_finish(struct pack *pack);

/*
 * Starts a table. Every row gives the same columns in the same order, then calls pack_end_row().
 * The names must last until the next table.
 */
void pack_table(struct pack *pack, const char *name);
void pack_number(struct pack *pack, const char *column, int64_t value);
/* Smaller, for a value that is near the one above it. It is never unknown. */
void pack_delta(struct pack *pack, const char *column, int64_t value);
/* TEXT may be NULL, or any bytes: what is not printable is escaped. */
void pack_text(struct pack *pack, const char *column, const char *text);
void pack_end_row(struct pack *pack);
