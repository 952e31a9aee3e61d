// SPDX-License-Identifier: MIT
/* The conditions under which a patch is safe. docs/patching.md lists them for users. */
#include "cli/patch/entry.h"

#include <fnmatch.h>

#define OPCODE_INT3 0xcc

/* These look like functions, but switch stacks or serve jumps too. */
static bool is_compiler_helper(const char *name)
{
	static const char *const globs[] = { "__x86_*thunk*", "__llvm_*retpoline*",
					     "__morestack*" };

	for (size_t i = 0; i < G_N_ELEMENTS(globs); i++)
		if (fnmatch(globs[i], name, 0) == 0)
			return true;
	return false;
}

static const char *judge_stack(const struct image *image, const struct targets *targets,
			       uint64_t start)
{
	struct return_place place = image_return_place(image, start);

	if (place.base == PLACE_UNKNOWN)
		return targets_is_called(targets, start)
			       ? NULL
			       : "it has no unwind information, and nothing calls it directly";
	return place.base == PLACE_BY_RSP && place.offset == 0 ? NULL
							       : "it is not entered by a call";
}

static bool falls_through(const struct instruction *instruction)
{
	return instruction->flow == FLOW_PLAIN || instruction->flow == FLOW_NOP ||
	       instruction->flow == FLOW_BRANCH;
}

static bool is_padding(const struct image_section *section, uint64_t at, uint64_t end)
{
	struct instruction instruction;

	for (; at < end; at = instruction_end(&instruction))
		if (!decode(section, at, &instruction) ||
		    (instruction.flow != FLOW_NOP && *instruction.bytes != OPCODE_INT3))
			return false;
	return true;
}

static const char *displace(const struct image *image, const struct study *study,
			    struct displaced *displaced)
{
	const struct image_section *section = image_section_at(image, study->start);
	uint64_t at = study->entry, end = at + PLAN_JUMP_SIZE;
	struct instruction *last;

	displaced->count = 0;
	do {
		last = &displaced->instructions[displaced->count++];
		if (at >= study->end || !decode(section, at, last))
			return "it is too short";
		if (last->flow == FLOW_PINNED ||
		    (last->flow == FLOW_INDIRECT_CALL && last->stack_base == PLACE_BY_RSP))
			return "it begins with an instruction that cannot be moved";
		at = instruction_end(last);
	} while (at < end && falls_through(last));
	if (at >= end)
		return NULL;
	if (last->flow == FLOW_CALL || last->flow == FLOW_INDIRECT_CALL)
		return "a call returns into its first five bytes";
	if (is_padding(section, at, end))
		return NULL;
	return at >= study->end ? "it is too short" : "a branch leads into its first five bytes";
}

/* An address that is computed from a label's could be any instruction's, but not the prologue's. */
static bool may_be_jumped_into(struct targets *targets, const struct study *study,
			       const struct displaced *displaced)
{
	return study->jumps_indirectly &&
	       (study->has_case_at_entry ||
		targets_has_pointer(targets, study->start + 1, study->entry + PLAN_JUMP_SIZE) ||
		(study->takes_own_label &&
		 !displaced->instructions[displaced->count - 1].grows_stack));
}

const char *entry_judge(const struct image *image, struct targets *targets, const char *name,
			const struct study *study, struct displaced *displaced)
{
	const char *reason = judge_stack(image, targets, study->start);

	if (is_compiler_helper(name))
		return "it is a helper of the compiler's, which does not return as a function does";
	if (reason)
		return reason;
	if (study->is_undecodable)
		return "some of its bytes are no instructions";
	if (study->loops_to_entry)
		return "a loop goes back to its first instruction";
	if ((reason = displace(image, study, displaced)))
		return reason;
	if (targets_has_branch(targets, study->entry + 1, study->entry + PLAN_JUMP_SIZE))
		return "a branch leads into its first five bytes";
	if (may_be_jumped_into(targets, study, displaced))
		return "a table of jumps may lead into its first five bytes";
	return NULL;
}
