// SPDX-License-Identifier: MIT
/* Decodes with Zydis. */
#include "cli/patch/decode.h"

#include <Zydis/Zydis.h>

enum {
	REGISTER_RSP = 4,
	REGISTER_RBP = 5,
	MOD_REGISTER = 3,
};

static bool run_zydis(const uint8_t *bytes, size_t size, ZydisDecodedInstruction *decoded)
{
	static ZydisDecoder decoder;
	static bool is_ready;

#ifdef ZYDIS_MAX_OPERAND_COUNT_VISIBLE /* from Zydis 4 */
	if (!is_ready)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	is_ready = true;
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, decoded));
#else
	if (!is_ready)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_ADDRESS_WIDTH_64);
	is_ready = true;
	return ZYAN_SUCCESS(ZydisDecoderDecodeBuffer(&decoder, bytes, size, decoded));
#endif
}

static bool is_jcc(const ZydisDecodedInstruction *decoded)
{
	return decoded->opcode >> 4 == (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 7 : 8);
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
	bool is_relative = decoded->raw.imm[0].is_relative;

	if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return FLOW_PINNED;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return FLOW_NOP;
	case ZYDIS_MNEMONIC_JMP:
		return is_relative ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return is_relative ? FLOW_CALL : FLOW_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return FLOW_RETURN;
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return FLOW_PINNED;
	default:
		break;
	}
	if (is_relative)
		return is_jcc(decoded) ? FLOW_BRANCH : FLOW_PINNED;
	return decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
			       decoded->meta.category == ZYDIS_CATEGORY_SYSCALL
		       ? FLOW_PINNED
		       : FLOW_PLAIN;
}

static void note_memory_operand(const ZydisDecodedInstruction *decoded,
				struct instruction *instruction)
{
	unsigned int mod = decoded->raw.modrm.mod, rm = decoded->raw.modrm.rm;

	if (!(decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) || mod == MOD_REGISTER)
		return;
	if (mod == 0 && rm == REGISTER_RBP) {
		instruction->memory = instruction_end(instruction) + decoded->raw.disp.value;
		instruction->displacement_at = decoded->raw.disp.offset;
		if (decoded->address_width != 64)
			instruction->flow = FLOW_PINNED;
		return;
	}
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || decoded->raw.rex.B)
		return;
	instruction->stack_offset = decoded->raw.disp.value;
	if (rm == REGISTER_RBP)
		instruction->stack_base = PLACE_BY_RBP;
	else if (rm == REGISTER_RSP && decoded->raw.sib.base == REGISTER_RSP)
		instruction->stack_base = PLACE_BY_RSP;
}

static bool subtracts_from_rsp(const ZydisDecodedInstruction *decoded)
{
	return decoded->mnemonic == ZYDIS_MNEMONIC_SUB && decoded->raw.imm[0].size &&
	       decoded->raw.modrm.mod == MOD_REGISTER && decoded->raw.modrm.rm == REGISTER_RSP &&
	       !decoded->raw.rex.B;
}

bool decode(const struct image_section *section, uint64_t address, struct instruction *instruction)
{
	uint64_t offset = address - section->address;
	ZydisDecodedInstruction decoded;

	if (offset >= section->size ||
	    !run_zydis(section->bytes + offset, section->size - offset, &decoded))
		return false;
	*instruction = (struct instruction){
		.address = address,
		.bytes = section->bytes + offset,
		.length = decoded.length,
		.flow = flow_of(&decoded),
		.opcode = decoded.opcode,
		.modrm_at = decoded.raw.modrm.offset,
		.takes_address = decoded.mnemonic == ZYDIS_MNEMONIC_LEA,
		.grows_stack =
			decoded.mnemonic == ZYDIS_MNEMONIC_PUSH || subtracts_from_rsp(&decoded),
		.is_landing = decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64,
	};
	if (decoded.raw.imm[0].is_relative)
		instruction->target = instruction_end(instruction) + decoded.raw.imm[0].value.s;
	else
		instruction->constant = decoded.raw.imm[0].value.u;
	note_memory_operand(&decoded, instruction);
	/* It reads the top of the stack, as a function does that takes its return address off. */
	if (decoded.mnemonic == ZYDIS_MNEMONIC_POP && !instruction->stack_base)
		instruction->stack_base = PLACE_BY_RSP;
	return true;
}
