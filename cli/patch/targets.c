// SPDX-License-Identifier: MIT
/*
 * A branch with a 32-bit distance can come from anywhere, even from code that has no symbol. Those
 * are found without decoding, by trying every byte as an opcode: that can only find too many. Short
 * branches come from nearby, and the code there is decoded.
 */
#include "cli/patch/targets.h"

#include <string.h>

#define SHORT_REACH 130

enum mark {
	MARK_BRANCH = 1 << 0,
	MARK_CALL = 1 << 1,
	MARK_POINTER = 1 << 2,
	MARK_DECODED = 1 << 3,
};

struct targets {
	const struct image *image;
	uint8_t *marks; /* for each byte of the code */
	bool has_pointers;
};

static uint8_t *marks_at(const struct targets *targets, uint64_t address)
{
	const struct image *image = targets->image;

	return address >= image->code_low && address < image->code_high
		       ? &targets->marks[address - image->code_low]
		       : NULL;
}

static void add_mark(struct targets *targets, uint64_t address, unsigned int mark)
{
	uint8_t *marks = marks_at(targets, address);

	if (marks)
		*marks |= mark;
}

static bool has_mark(const struct targets *targets, uint64_t low, uint64_t high, enum mark mark)
{
	for (uint64_t address = low; address < high; address++)
		if (marks_at(targets, address) && *marks_at(targets, address) & mark)
			return true;
	return false;
}

/* Of the distance that may follow these two bytes: call, jmp, jcc, or lea relative to %rip. */
static unsigned int mark_of_opcode(uint8_t first, uint8_t second)
{
	if (second == 0xe8)
		return MARK_BRANCH | MARK_CALL;
	return second == 0xe9 || (first == 0x0f && second >> 4 == 8) ||
			       (first == 0x8d && (second & 0xc7) == 5)
		       ? MARK_BRANCH
		       : 0;
}

static void find_long_branches(struct targets *targets, const struct image_section *code)
{
	int32_t distance;

	for (uint64_t at = 1; at + sizeof(distance) <= code->size; at++) {
		unsigned int mark =
			mark_of_opcode(at > 1 ? code->bytes[at - 2] : 0, code->bytes[at - 1]);

		if (!mark)
			continue;
		memcpy(&distance, code->bytes + at, sizeof(distance));
		add_mark(targets, code->address + at + sizeof(distance) + distance, mark);
	}
}

static void find_pointers(struct targets *targets, const struct image_section *data)
{
	uint64_t word;

	/* A table that was written by hand need not be aligned. */
	for (uint64_t at = 0; at + sizeof(word) <= data->size; at++) {
		memcpy(&word, data->bytes + at, sizeof(word));
		add_mark(targets, word, MARK_POINTER);
	}
}

struct targets *targets_create(const struct image *image)
{
	struct targets *targets = g_new0(struct targets, 1);

	targets->image = image;
	targets->marks = g_malloc0(image->code_high - image->code_low);
	for (guint i = 0; i < image->sections->len; i++)
		if (g_array_index(image->sections, struct image_section, i).is_code)
			find_long_branches(
				targets, &g_array_index(image->sections, struct image_section, i));
	return targets;
}

void targets_destroy(struct targets *targets)
{
	g_free(targets->marks);
	g_free(targets);
}

void targets_note_instruction(struct targets *targets, const struct instruction *instruction)
{
	if (instruction->target)
		add_mark(targets, instruction->target, MARK_BRANCH);
}

void targets_note_decoded(struct targets *targets, uint64_t start)
{
	add_mark(targets, start, MARK_DECODED);
}

static void decode_stretch(struct targets *targets, uint64_t start, uint64_t end)
{
	const struct image_section *section = image_section_at(targets->image, start);
	struct instruction instruction;

	if (!section || !section->is_code || has_mark(targets, start, start + 1, MARK_DECODED))
		return;
	targets_note_decoded(targets, start);
	for (uint64_t at = start; at < end; at++) {
		if (!decode(section, at, &instruction))
			continue;
		targets_note_instruction(targets, &instruction);
		at += instruction.length - 1;
	}
}

bool targets_has_branch(struct targets *targets, uint64_t low, uint64_t high)
{
	const struct image *image = targets->image;
	uint64_t start =
		image_start_before(image, MAX(low, image->code_low + SHORT_REACH) - SHORT_REACH);

	for (uint64_t end; start < high + SHORT_REACH; start = end) {
		end = image_start_after(image, start);
		decode_stretch(targets, start, end);
	}
	return has_mark(targets, low, high, MARK_BRANCH) ||
	       image_start_after(image, low - 1) < high;
}

bool targets_has_pointer(struct targets *targets, uint64_t low, uint64_t high)
{
	const GArray *sections = targets->image->sections;

	for (guint i = 0; !targets->has_pointers && i < sections->len; i++) {
		const struct image_section *section =
			&g_array_index(sections, struct image_section, i);

		if (section->has_pointers && !section->is_code)
			find_pointers(targets, section);
	}
	targets->has_pointers = true;
	return has_mark(targets, low, high, MARK_POINTER);
}

bool targets_is_called(const struct targets *targets, uint64_t address)
{
	return has_mark(targets, address, address + 1, MARK_CALL);
}
