/* SPDX-License-Identifier: MIT */
/*
 * The packed batch: the payload of a threadline:calls event, for encoder and decoder alike.
 *
 * A batch is a run of little-endian 64-bit words: a header, then records, then padding of no
 * defined value. A record is a whole number of 16-bit units, and its low bits give its kind:
 *
 *   ...1   2 bytes   exit     ticks in bits 1-15
 *   ..10   4 bytes   entry    ticks in bits 2-10, signed address step in bits 11-31
 *   .100   6 bytes   entry    ticks in bits 3-18, signed address step in bits 19-47
 *   .000   2 bytes   an enum batch_opcode in bits 3-15, then its operands
 *   0      2 bytes   the end of the records
 *
 * "Ticks" count from the record before, or from begin.ticks. An "address step" counts from the
 * address given last in this batch, or from 0. An operand is 15 bits a unit, lowest first, with
 * bit 15 set if another unit follows; a signed one is zigzag-coded (0, -1, 1, ... as 0, 1, 2, ...).
 *
 * The first record is a BATCH_OP_STACK, so a batch decodes without its predecessor. A batch that
 * went out while its thread was running can go out again, longer, under the same sequence number:
 * the records within the earlier length are then repeats.
 */
#pragma once

#include "lib/format/captured.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "batches are written as they lie");

/* Of the layout of a batch. A reader refuses a higher one. */
#define BATCH_VERSION 2
/* What a process writes unless it records arguments, so that the last release can read it. */
#define BATCH_VERSION_WITHOUT_VALUES 1

/* One moment, read from the cycle counter and from the trace's clock. */
struct batch_anchor {
	uint64_t ticks;
	uint64_t ns;
};

struct batch_header {
	uint16_t version;
	uint16_t length;                /* of the records, in bytes */
	uint16_t previous_length;       /* the final length of the batch before, or 0 if unknown */
	uint16_t flags;                 /* a reader ignores those that it does not know */
	uint64_t sequence;              /* counts each thread's batches from 0 */
	struct batch_anchor begin, end; /* times between them are interpolated */
};

/*
 * All its records are on the thread's own stack, and the next batch's count of earlier calls tells
 * exactly how many entries it has.
 */
#define BATCH_SKIPPABLE 1

enum batch_opcode {
	BATCH_OP_ENTER = 1,  /* ticks, address step */
	BATCH_OP_EXIT = 2,   /* ticks */
	BATCH_OP_UNWIND = 3, /* ticks, depth: the frames above it were left without returning */
	/*
	 * ticks, stack, depth, outer, inner, then outer + inner address steps. The thread now runs
	 * on that stack (0 is its own), which has that depth. The steps give its `outer` outermost
	 * and its `inner` innermost frames, outermost first.
	 */
	BATCH_OP_STACK = 4,
	BATCH_OP_RESET = 5, /* ticks from begin.ticks; the last address becomes 0 */
	/*
	 * From version 2 on: as BATCH_OP_ENTER and BATCH_OP_EXIT, and then a size, and that many
	 * bytes of captured values, padded to a whole unit.
	 */
	BATCH_OP_ENTER_WITH_VALUES = 6,
	BATCH_OP_EXIT_WITH_VALUES = 7,
};

#define BATCH_OPERAND_MAX 10 /* bytes */
#define BATCH_SIZE_MAX 65536 /* header included; lengths must fit 16 bits */

/*
 * Encoding. Each writer returns the end of its record, and leaves a zero unit there, so that the
 * collector can find the end of a batch that is still being filled. It may write up to 8 bytes
 * past that end.
 */

static inline uint64_t batch_zigzag(int64_t step)
{
	return (uint64_t) step << 1 ^ (uint64_t) (step >> 63);
}

static inline bool batch_step_fits(int64_t step, unsigned int bits)
{
	return ((uint64_t) step + (UINT64_C(1) << (bits - 1))) >> bits == 0;
}

static inline bool batch_entry_is_short(uint64_t ticks, int64_t step)
{
	return ticks < 1 << 9 && batch_step_fits(step, 21);
}

static inline uint8_t *batch_put_short_entry(uint8_t *at, uint64_t ticks, int64_t step)
{
	uint64_t bits = ((uint32_t) step << 11) + (uint32_t) ticks * 4 + 2;

	memcpy(at, &bits, sizeof(bits));
	return at + 4;
}

static inline bool batch_exit_is_short(uint64_t ticks)
{
	return ticks < 1 << 15;
}

static inline uint8_t *batch_put_short_exit(uint8_t *at, uint64_t ticks)
{
	uint32_t bits = (uint32_t) ticks * 2 + 1;

	memcpy(at, &bits, sizeof(bits));
	return at + 2;
}

/* A BATCH_OP_ENTER with two units for each operand, which is quick to write without a loop. */
static inline bool batch_entry_is_wide(uint64_t ticks, int64_t step)
{
	return ticks < 1 << 30 && batch_step_fits(step, 30);
}

static inline uint8_t *batch_put_wide_entry(uint8_t *at, uint64_t ticks, int64_t step)
{
	uint64_t both = ticks | batch_zigzag(step) << 32;
	/* Adding the upper 15 bits of each to themselves moves them up into the next unit. */
	uint64_t operands = both + (both & UINT64_C(0x3fff80003fff8000)) + UINT64_C(0x800000008000);
	uint16_t opcode = BATCH_OP_ENTER << 3;

	memcpy(at + 2, &operands, sizeof(operands));
	memset(at + 10, 0, 2);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(at, &opcode, sizeof(opcode));
	return at + 10;
}

/* These pick the shortest form. */
uint8_t *batch_put_entry(uint8_t *at, uint64_t ticks, int64_t step);
uint8_t *batch_put_exit(uint8_t *at, uint64_t ticks);
uint8_t *batch_put_end(uint8_t *at);
uint8_t *batch_put_entry_with(uint8_t *at, uint64_t ticks, int64_t step, struct captured_list args);
uint8_t *batch_put_exit_with(uint8_t *at, uint64_t ticks, struct captured_list result);

/* For any other record: put its operands from batch_operands(record) on, then seal it. */
static inline uint8_t *batch_operands(uint8_t *record)
{
	return record + 2;
}

uint8_t *batch_put_operand(uint8_t *at, uint64_t value);
uint8_t *batch_put_step(uint8_t *at, int64_t step);
uint8_t *batch_seal(uint8_t *record, uint8_t *end, enum batch_opcode opcode);

/* Decoding. */

enum batch_item_kind {
	BATCH_ENTER, /* address */
	BATCH_EXIT,
	BATCH_UNWIND, /* depth */
	BATCH_STACK,  /* stack, depth, outer, inner; outer + inner BATCH_FRAME items follow */
	BATCH_FRAME,  /* address */
	BATCH_RESET,
	BATCH_END,
	BATCH_DAMAGED,
};

/* The fields of the latest item are valid as far as its kind says. */
struct batch_reader {
	const uint8_t *next, *end;
	uint64_t ticks; /* since header.begin.ticks */
	uint64_t address;
	uint64_t frames_left;
	uint64_t scale; /* nanoseconds a tick, times 2^32 */
	uint64_t stack, depth, outer, inner;
	struct captured_list values; /* of the latest item that had some; see batch_values() */
	const uint8_t *records;
	struct batch_header header;
};

/* Returns NULL, or what is wrong with the header. */
const char *batch_reader_init(struct batch_reader *reader, const uint64_t *words, size_t count);
enum batch_item_kind batch_next_long(struct batch_reader *reader);

static inline enum batch_item_kind batch_next(struct batch_reader *reader)
{
	uint32_t bits;

	if (__builtin_expect(reader->end - reader->next < 4 || reader->frames_left, 0))
		return batch_next_long(reader);
	memcpy(&bits, reader->next, sizeof(bits));
	if (bits & 1) {
		reader->ticks += (bits & 0xffff) >> 1;
		reader->next += 2;
		return BATCH_EXIT;
	}
	if (__builtin_expect(!(bits & 2), 0))
		return batch_next_long(reader);
	reader->ticks += bits >> 2 & 0x1ff;
	reader->address += (uint64_t) (int64_t) ((int32_t) bits >> 11);
	reader->next += 4;
	return BATCH_ENTER;
}

/* Those of the latest entry or exit. */
static inline struct captured_list batch_values(const struct batch_reader *reader)
{
	bool are_latest =
		reader->values.at &&
		reader->values.at + reader->values.size + reader->values.size % 2 == reader->next;

	return are_latest ? reader->values : (struct captured_list){ 0 };
}

/* The part of a reader that entries and exits change, for a loop to keep in registers. */
struct batch_cursor {
	const uint8_t *next;
	uint64_t ticks, address;
};

#define BATCH_STEP_READS 8 /* bytes */

/* Takes an entry or exit that has no operands. At any other record it stays, with BATCH_END. */
static inline enum batch_item_kind batch_step(struct batch_cursor *cursor)
{
	uint64_t bits;

	memcpy(&bits, cursor->next, sizeof(bits));
	if (bits & 1) {
		cursor->ticks += (bits & 0xffff) >> 1;
		cursor->next += 2;
		return BATCH_EXIT;
	}
	if (__builtin_expect(bits & 2, 2)) {
		cursor->ticks += bits >> 2 & 0x1ff;
		cursor->address += (uint64_t) (int64_t) ((int32_t) bits >> 11);
		cursor->next += 4;
		return BATCH_ENTER;
	}
	if (!(bits & 4))
		return BATCH_END;
	cursor->ticks += bits >> 3 & 0xffff;
	cursor->address += (uint64_t) ((int64_t) (bits << 16) >> 35);
	cursor->next += 6;
	return BATCH_ENTER;
}

static inline uint64_t batch_ticks_to_ns(const struct batch_reader *reader, uint64_t ticks)
{
	return (uint64_t) ((unsigned __int128) ticks * reader->scale >> 32);
}

/* The time of the latest item on the trace's clock. */
static inline uint64_t batch_time(const struct batch_reader *reader)
{
	return reader->header.begin.ns + batch_ticks_to_ns(reader, reader->ticks);
}

/* Where the next item begins, in bytes from the first record. */
static inline size_t batch_offset(const struct batch_reader *reader)
{
	return (size_t) (reader->next - reader->records);
}
