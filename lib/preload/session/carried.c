/* SPDX-License-Identifier: MIT */
/* Writes a module's symbols as nm does, keeps the text, and sends it in parts. */
#include "lib/preload/session/carried.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/output/output.h"
#include "lib/preload/state/process.h"

#include <string.h>

/* Two numbers, a letter, three spaces and the end of the line. */
#define LINE_OVERHEAD_MAX (2 * 16 + 5)
/* A program that reloads a few plugins over and over sends each once. */
#define SENT_KEPT 16
/* A channel that does not block would drop a long burst, and the events that follow it. */
#define PARTS_PER_PAUSE 64

static uint64_t sent[SENT_KEPT];
static size_t sent_count;

struct writer {
	struct carried *carried;
	size_t part_start;
};

static char *put_hex(char *out, uint64_t value)
{
	for (int shift = value ? (63 - __builtin_clzll(value)) & ~3 : 0; shift >= 0; shift -= 4)
		*out++ = "0123456789abcdef"[value >> shift & 15];
	*out++ = ' ';
	return out;
}

static void add_line(const struct elf_symbol *symbol, void *data)
{
	struct writer *writer = data;
	struct carried *carried = writer->carried;
	size_t length = strcspn(symbol->name, "\n"), most = length + LINE_OVERHEAD_MAX;

	/* One byte may end the part before, and another ends the last. */
	if (most >= FACTS_PATH_MAX || carried->length + most + 2 > carried->capacity)
		return;
	if (carried->length + most - writer->part_start >= FACTS_PATH_MAX)
		writer->part_start = ++carried->length;

	char *out =
		put_hex(put_hex(carried->text + carried->length, symbol->address), symbol->size);

	*out++ = (symbol->is_function ? "tT" : "dD")[symbol->is_global];
	*out++ = ' ';
	out = mempcpy(out, symbol->name, length);
	*out++ = '\n';
	carried->length = (size_t) (out - carried->text);
}

/* TEXT is followed by zeros up to a multiple of 8 bytes. */
static uint64_t hash_of(const char *text, size_t length)
{
	uint64_t hash = length, word;

	for (size_t at = 0; at < length; at += sizeof(word)) {
		memcpy(&word, text + at, sizeof(word));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return hash ? hash : 1;
}

void carried_init(struct carried *carried, struct elf_image image)
{
	/* A symbol takes 24 bytes of the file. Only the pages that are used become resident. */
	size_t capacity = min_size(4 * image.size, FACTS_SYMBOLS_MAX) & ~(sizeof(uint64_t) - 1);

	*carried = (struct carried){ .text = capacity ? pages_alloc(capacity) : NULL,
				     .capacity = capacity };
	if (!carried->text)
		return;
	symtab_walk(image, add_line, &(struct writer){ carried, 0 });
	carried->id = hash_of(carried->text, carried->length);
}

void carried_deinit(struct carried *carried)
{
	if (carried->text)
		pages_free(carried->text, carried->capacity);
}

void carried_send(const struct carried *carried)
{
	uint32_t part = 0;

	if (!carried->id || !output_wants(EVENT_symbols))
		return;
	for (size_t i = 0; i < min_size(sent_count, SENT_KEPT); i++)
		if (sent[i] == carried->id)
			return;
	sent[sent_count++ % SENT_KEPT] = carried->id;
	for (size_t at = 0; at < carried->length; at += strlen(carried->text + at) + 1) {
		EMIT(symbols, .pid = process_facts()->pid, .table = carried->id, .part = part,
		     .lines = carried->text + at);
		if (++part % PARTS_PER_PAUSE == 0 && !output_is_spooled())
			sleep_ns(NS_PER_MS);
	}
}

void carried_forget_sent(void)
{
	sent_count = 0;
}
