/* SPDX-License-Identifier: MIT */
/* Walks a stack by call frame information, and by frame pointers where there is none. */
#include "cli/session/sample/unwind.h"

#include "cli/ctf/sample-events.h"

/* Ends the walk of a damaged stack that leads in a circle. */
#define MAX_FRAMES (1u << 20)
/* The loader's first instructions have no call frame information. */
#define ENTRY_CODE_SIZE 64

static enum step follow_frame_pointer(struct registers *registers, struct stack_memory *memory)
{
	uint64_t *values = registers->values, frame = values[REGISTER_FP];

	if (frame < values[REGISTER_SP] || frame % sizeof(frame) != 0 ||
	    !stack_memory_read(memory, frame, &values[REGISTER_FP]) ||
	    !stack_memory_read(memory, frame + sizeof(frame), &values[REGISTER_PC]) ||
	    values[REGISTER_PC] == 0)
		return STEP_FAILED;
	values[REGISTER_SP] = frame + 2 * sizeof(frame);
	return STEP_CALLER;
}

static enum step step_out(const struct code_file *file, uint64_t address, bool is_innermost,
			  struct registers *registers, struct stack_memory *memory)
{
	if (!file || !file->rules)
		return follow_frame_pointer(registers, memory);

	const struct rule *rule = rules_find(file->rules, address);

	if (!rule && file->entry && address - file->entry < ENTRY_CODE_SIZE)
		return STEP_ROOT;
	/* glibc ends the information for clone() just before its system call. */
	if (!rule && is_innermost)
		rule = rules_find(file->rules, address - SYSCALL_SIZE - 1);
	return rule ? rule_apply(rule, registers, memory) : follow_frame_pointer(registers, memory);
}

static uint64_t frame_of(struct code_space *space, const struct code_mapping *mapping, uint64_t pc)
{
	uint64_t id = code_file_id(space->store,
				   mapping->file ? mapping->file : code_space_generated(space));

	return id << FRAME_ADDRESS_BITS | ((id ? pc - mapping->bias : pc) & FRAME_ADDRESS_MASK);
}

bool unwind(struct code_space *space, struct registers registers, struct stack_memory *memory,
	    GArray *frames)
{
	enum step step = STEP_INTERRUPTED;

	g_array_set_size(frames, 0);
	while (frames->len < MAX_FRAMES) {
		/* AArch64 may keep a signature in the upper bits of a return address. */
		uint64_t pc = (registers.values[REGISTER_PC] & FRAME_ADDRESS_MASK) -
			      (step == STEP_CALLER);
		uint64_t sp = registers.values[REGISTER_SP];
		const struct code_mapping *mapping = code_space_find(space, pc);
		bool had_called = step == STEP_CALLER;

		if (!mapping)
			return false;

		uint64_t frame = frame_of(space, mapping, pc);

		step = step_out(mapping->file, pc - mapping->bias, frames->len == 0, &registers,
				memory);
		/* No call led to the code that a signal handler returns to. */
		frame += had_called && step == STEP_INTERRUPTED;
		g_array_append_val(frames, frame);
		if (step == STEP_ROOT ||
		    (step == STEP_CALLER && registers.values[REGISTER_PC] == 0 && had_called))
			return true;
		/* Stacks grow downwards, but a handler may run on another. */
		if (step == STEP_FAILED ||
		    (step == STEP_CALLER && registers.values[REGISTER_SP] < sp + had_called))
			return false;
	}
	return false;
}
