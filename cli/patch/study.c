// SPDX-License-Identifier: MIT
/* One pass over a function's instructions. */
#include "cli/patch/study.h"

#include "lib/format/patch.h"

#include <string.h>

/* A table's length is not known, so it is read for as long as it leads into code, up to this. */
#define CASES_MAX 8192
#define ENTRY_HOOK "__cyg_profile_func_enter"

struct pass {
	const struct image *image;
	struct targets *targets;
	struct study study;
	struct return_place place;
	GArray *tables; /* every address outside the function that it takes */
	uint64_t cold_part;
	bool has_grown_stack;
};

bool is_cold_part(const struct image_function *function)
{
	return strstr(function->name, ".cold");
}

static bool is_inside(const struct study *study, uint64_t address)
{
	return address >= study->start && address < study->end;
}

static bool leads_to_entry(const struct study *study, const struct instruction *instruction)
{
	return instruction->flow != FLOW_CALL &&
	       (instruction->target == study->start || instruction->target == study->entry);
}

/* The import that a call reaches, by itself or through an entry of the PLT. */
static const char *import_called(const struct image *image, const struct instruction *call)
{
	const struct image_section *section = image_section_at(image, call->target);
	struct instruction jump;

	if (call->flow == FLOW_INDIRECT_CALL)
		return image_import_at(image, call->memory);
	if (!section || !decode(section, call->target, &jump) ||
	    (jump.is_landing && !decode(section, instruction_end(&jump), &jump)))
		return NULL;
	return jump.flow == FLOW_INDIRECT_JUMP ? image_import_at(image, jump.memory) : NULL;
}

static bool touches_return_address(struct pass *pass, const struct instruction *instruction)
{
	if (!instruction->stack_base || instruction->takes_address || instruction->flow == FLOW_NOP)
		return false;
	if (instruction->address >= pass->place.end)
		pass->place = image_return_place(pass->image, instruction->address);
	/* With no unwind information: by a frame pointer, or before the stack has grown. */
	if (pass->place.base == PLACE_UNKNOWN)
		return instruction->stack_base == PLACE_BY_RBP
			       ? instruction->stack_offset == 8
			       : instruction->stack_offset == 0 && !pass->has_grown_stack;
	return instruction->stack_base == (int) pass->place.base &&
	       instruction->stack_offset == pass->place.offset;
}

static void note_way_out(struct pass *pass, uint64_t target)
{
	const struct image_function *part =
		image_function_at(pass->image, image_start_before(pass->image, target));

	if (part && is_cold_part(part))
		pass->cold_part = part->address;
}

static void take(struct pass *pass, const struct instruction *instruction)
{
	struct study *study = &pass->study;
	uint64_t taken = instruction->takes_address ? instruction->memory : instruction->constant;
	bool calls = instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL;

	study->loops_to_entry |= leads_to_entry(study, instruction);
	study->jumps_indirectly |= instruction->flow == FLOW_INDIRECT_JUMP && !instruction->memory;
	study->takes_own_label |= taken != study->start && is_inside(study, taken);
	study->reads_return_address |= touches_return_address(pass, instruction);
	pass->has_grown_stack |= instruction->grows_stack;
	if (calls && binary_is_instrumented(pass->image->binary) && !study->is_instrumented)
		study->is_instrumented =
			!g_strcmp0(import_called(pass->image, instruction), ENTRY_HOOK);
	if (instruction->takes_address && taken && !is_inside(study, taken))
		g_array_append_val(pass->tables, taken);
	if (instruction->target && !calls && !is_inside(study, instruction->target))
		note_way_out(pass, instruction->target);
}

/* Goes on to the next start, so that the targets need not. */
static void walk(struct pass *pass, uint64_t start, uint64_t end)
{
	const struct image_section *section = image_section_at(pass->image, start);
	uint64_t next_start = image_start_after(pass->image, end - 1), at = start;
	struct instruction instruction;

	for (pass->place.end = 0; at < next_start && decode(section, at, &instruction);
	     at = instruction_end(&instruction)) {
		targets_note_instruction(pass->targets, &instruction);
		if (at < end)
			take(pass, &instruction);
	}
	pass->study.is_undecodable |= at < end;
	if (at >= next_start)
		targets_note_decoded(pass->targets, start);
}

static bool leads_into_entry(const struct pass *pass, uint64_t table)
{
	const struct image_section *section = image_section_at(pass->image, table);
	int32_t distance;

	for (uint64_t i = 0; section && i < CASES_MAX; i++) {
		uint64_t offset = table - section->address + i * sizeof(distance);

		if (offset + sizeof(distance) > section->size)
			break;
		memcpy(&distance, section->bytes + offset, sizeof(distance));

		uint64_t target = table + distance;

		if (target < pass->image->code_low || target >= pass->image->code_high)
			break;
		if (target >= pass->study.start && target < pass->study.entry + PLAN_JUMP_SIZE)
			return true;
	}
	return false;
}

struct study study_function(const struct image *image, struct targets *targets,
			    const struct image_function *function)
{
	g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct pass pass = { .image = image, .targets = targets, .tables = tables };
	struct study *study = &pass.study;
	struct instruction first;

	study->start = study->entry = function->address;
	study->end = function->size ? study->start + function->size
				    : image_start_after(image, study->start);
	if (decode(image_section_at(image, study->start), study->start, &first) && first.is_landing)
		study->entry = instruction_end(&first);
	walk(&pass, study->start, study->end);
	if (pass.cold_part)
		walk(&pass, pass.cold_part, image_start_after(image, pass.cold_part));
	for (guint i = 0; study->jumps_indirectly && i < tables->len; i++)
		study->has_case_at_entry |=
			leads_into_entry(&pass, g_array_index(tables, uint64_t, i));
	return *study;
}
