/* SPDX-License-Identifier: MIT */
/*
 * libdw finds and interprets the call frame information, once for each address of a file. Its own
 * unwinder would do that again for every frame of every sample, and once more for each process.
 */
#include "cli/session/sample/rules.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/uio.h>

#define MAX_OPERANDS 16

enum place {
	AT_OFFSET,     /* saved at the canonical frame address (CFA) plus `number` */
	IS_OFFSET,     /* that sum itself */
	IN_REGISTER,   /* `number` */
	BY_EXPRESSION, /* of `number` operations */
};

struct saved_register {
	uint8_t target;
	uint8_t place;
	int32_t number;
	const Dwarf_Op *operations; /* libdw keeps them */
};

struct rule {
	Dwarf_Op cfa; /* if one operation gives it, as is usual */
	const Dwarf_Op *cfa_operations;
	size_t cfa_length;
	uint8_t return_register;
	bool is_signal, is_root;
	uint8_t count;
	struct saved_register saved[];
};

struct rules {
	Elf *elf;
	Dwarf_CFI *eh_frame; /* or NULL */
	Dwarf *dwarf;        /* for .debug_frame, opened when first needed */
	bool dwarf_tried;
	GHashTable *known; /* address -> struct rule, or NULL */
};

bool stack_memory_read(struct stack_memory *memory, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - memory->start;

	if (memory->pid && (offset > memory->size || memory->size - offset < sizeof(*value))) {
		struct iovec local = { memory->bytes, memory->capacity };
		struct iovec remote = { GSIZE_TO_POINTER(address), memory->capacity };
		ssize_t size = process_vm_readv(memory->pid, &local, 1, &remote, 1, 0);

		memory->start = address;
		memory->size = MAX(size, 0);
		offset = 0;
	}
	if (offset > memory->size || memory->size - offset < sizeof(*value))
		return false;
	memcpy(value, memory->bytes + offset, sizeof(*value));
	return true;
}

struct rules *rules_open(Elf *elf)
{
	struct rules *rules = g_new0(struct rules, 1);

	rules->elf = elf;
	rules->eh_frame = dwarf_getcfi_elf(elf);
	rules->known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return rules;
}

void rules_close(struct rules *rules)
{
	if (!rules)
		return;
	g_hash_table_unref(rules->known);
	if (rules->eh_frame)
		dwarf_cfi_end(rules->eh_frame);
	dwarf_end(rules->dwarf);
	g_free(rules);
}

static Dwarf_Frame *find_frame(struct rules *rules, uint64_t address)
{
	Dwarf_Frame *frame;

	if (rules->eh_frame && dwarf_cfi_addrframe(rules->eh_frame, address, &frame) == 0)
		return frame;
	if (!rules->dwarf_tried)
		rules->dwarf = dwarf_begin_elf(rules->elf, DWARF_C_READ, NULL);
	rules->dwarf_tried = true;

	Dwarf_CFI *debug_frame = rules->dwarf ? dwarf_getcfi(rules->dwarf) : NULL;

	return debug_frame && dwarf_cfi_addrframe(debug_frame, address, &frame) == 0 ? frame : NULL;
}

/* libdw spells the simple rules out in the caller's memory, which does not last. */
static struct saved_register simplify(const Dwarf_Op *operations, size_t length)
{
	if (operations[0].atom == DW_OP_regx)
		return (struct saved_register){ .place = IN_REGISTER,
						.number = operations[0].number };
	return (struct saved_register){
		.place = operations[length - 1].atom == DW_OP_stack_value ? IS_OFFSET : AT_OFFSET,
		.number = length > 1 && operations[1].atom == DW_OP_plus_uconst
				  ? operations[1].number
				  : 0,
	};
}

static struct rule *compile(Dwarf_Frame *frame)
{
	struct saved_register saved[REGISTER_COUNT];
	struct rule rule = { 0 };
	int return_register = dwarf_frame_info(frame, NULL, NULL, &rule.is_signal);
	Dwarf_Op simple[3], *operations;
	size_t length;

	if (return_register < 0 || return_register >= REGISTER_COUNT ||
	    dwarf_frame_cfa(frame, &operations, &rule.cfa_length) != 0 || rule.cfa_length == 0)
		return NULL;
	rule.return_register = return_register;
	rule.cfa = operations[0];
	rule.cfa_operations = rule.cfa_length > 1 ? operations : NULL;
	for (int target = 0; target < REGISTER_COUNT; target++) {
		if (dwarf_frame_register(frame, target, simple, &operations, &length) != 0)
			return NULL;
		/* No operations, but a pointer to them, means that the register is undefined. */
		rule.is_root |= target == return_register && length == 0 && operations;
		if (length == 0)
			continue;
		saved[rule.count] = operations == simple
					    ? simplify(operations, length)
					    : (struct saved_register){ .place = BY_EXPRESSION,
								       .number = length,
								       .operations = operations };
		saved[rule.count++].target = target;
	}

	struct rule *whole = g_malloc(sizeof(rule) + rule.count * sizeof(saved[0]));

	*whole = rule;
	memcpy(whole->saved, saved, rule.count * sizeof(saved[0]));
	return whole;
}

const struct rule *rules_find(struct rules *rules, uint64_t address)
{
	void *rule;

	if (g_hash_table_lookup_extended(rules->known, GSIZE_TO_POINTER(address), NULL, &rule))
		return rule;

	Dwarf_Frame *frame = find_frame(rules, address);

	rule = frame ? compile(frame) : NULL;
	free(frame);
	g_hash_table_insert(rules->known, GSIZE_TO_POINTER(address), rule);
	return rule;
}

struct machine {
	const struct registers *registers;
	struct stack_memory *memory;
	uint64_t cfa;
	uint64_t operands[MAX_OPERANDS];
	unsigned int depth;
};

static bool push(struct machine *machine, uint64_t value)
{
	if (machine->depth == MAX_OPERANDS)
		return false;
	machine->operands[machine->depth++] = value;
	return true;
}

static bool push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
	return number < REGISTER_COUNT &&
	       push(machine, machine->registers->values[number] + offset);
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t) *left >= (int64_t) right;
		return true;
	case DW_OP_drop:
		return true;
	default:
		return false;
	}
}

/* Those that signal frames, PLTs, realigned stacks and OpenSSL's assembly are described with. */
static bool operate(struct machine *machine, const Dwarf_Op *operation)
{
	uint8_t atom = operation->atom;

	if (atom == DW_OP_bregx)
		return push_register(machine, operation->number, operation->number2);
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return push_register(machine, atom - DW_OP_breg0, operation->number);
	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return push(machine, atom - DW_OP_lit0);
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return push(machine, operation->number);
	if (atom == DW_OP_call_frame_cfa)
		return push(machine, machine->cfa);
	if (machine->depth == 0)
		return false;

	uint64_t *top = &machine->operands[machine->depth - 1];

	if (atom == DW_OP_deref)
		return stack_memory_read(machine->memory, *top, top);
	if (atom == DW_OP_plus_uconst)
		return combine(DW_OP_plus, top, operation->number);
	if (atom == DW_OP_stack_value)
		return true;
	return --machine->depth > 0 && combine(atom, top - 1, *top);
}

static bool evaluate(struct machine *machine, const Dwarf_Op *operations, size_t length,
		     uint64_t *result)
{
	machine->depth = 0;
	for (size_t i = 0; i < length; i++)
		if (!operate(machine, &operations[i]))
			return false;
	if (machine->depth > 0)
		*result = machine->operands[machine->depth - 1];
	return machine->depth > 0;
}

static bool restore(struct machine *machine, const struct saved_register *saved, uint64_t *value)
{
	uint64_t result = machine->cfa + saved->number;
	bool is_value = saved->place == IS_OFFSET;

	if (saved->place == IN_REGISTER) {
		if ((uint32_t) saved->number >= REGISTER_COUNT)
			return false;
		result = machine->registers->values[saved->number];
		is_value = true;
	} else if (saved->place == BY_EXPRESSION) {
		if (!evaluate(machine, saved->operations, saved->number, &result))
			return false;
		is_value = saved->operations[saved->number - 1].atom == DW_OP_stack_value;
	}
	if (is_value)
		*value = result;
	return is_value || stack_memory_read(machine->memory, result, value);
}

enum step rule_apply(const struct rule *rule, struct registers *registers,
		     struct stack_memory *memory)
{
	const struct registers callee = *registers;
	struct machine machine = { .registers = &callee, .memory = memory };

	if (rule->is_root)
		return STEP_ROOT;
	if (!evaluate(&machine, rule->cfa_operations ? rule->cfa_operations : &rule->cfa,
		      rule->cfa_length, &machine.cfa))
		return STEP_FAILED;
	registers->values[REGISTER_SP] = machine.cfa;
	/*
	 * In an epilogue, the rule still points below the stack pointer for a register that has
	 * been popped. That is outside the copy, and the register has its caller's value already.
	 */
	for (const struct saved_register *saved = rule->saved; saved < rule->saved + rule->count;
	     saved++)
		if (!restore(&machine, saved, &registers->values[saved->target]) &&
		    saved->target == rule->return_register)
			return STEP_FAILED;
	registers->values[REGISTER_PC] = registers->values[rule->return_register];
	return rule->is_signal ? STEP_INTERRUPTED : STEP_CALLER;
}
