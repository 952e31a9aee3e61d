// SPDX-License-Identifier: MIT
/* One x86-64 instruction, as far as moving it or following it needs. */
#pragma once

#include "cli/patch/image.h"

enum flow {
	FLOW_PLAIN,
	FLOW_NOP,
	FLOW_JUMP,
	FLOW_BRANCH, /* conditional */
	FLOW_CALL,
	FLOW_INDIRECT_JUMP,
	FLOW_INDIRECT_CALL,
	FLOW_RETURN,
	FLOW_PINNED, /* cannot be moved: a trap, a system call, or a branch with no long form */
};

struct instruction {
	uint64_t address;
	const uint8_t *bytes;
	uint8_t length;
	enum flow flow;
	uint64_t target;   /* of a relative jump, branch or call; or 0 */
	uint64_t memory;   /* what an operand relative to %rip names; or 0 */
	uint64_t constant; /* its immediate operand; or 0 */
	uint8_t opcode;
	uint8_t modrm_at, displacement_at;
	/* An operand at a constant distance from %rsp or %rbp, as in struct return_place. */
	int stack_base;
	int64_t stack_offset;
	bool takes_address; /* of its memory operand */
	bool grows_stack;
	bool is_landing; /* endbr64 */
};

/* False if the bytes there are no instruction. */
bool decode(const struct image_section *section, uint64_t address, struct instruction *instruction);

static inline uint64_t instruction_end(const struct instruction *instruction)
{
	return instruction->address + instruction->length;
}
