// SPDX-License-Identifier: MIT
/* Builds sites: moves instructions so that they do, at any address, what they did at their own. */
#include "cli/patch/module-plan.h"

#include <string.h>

enum {
	OPCODE_NOP = 0x90,
	OPCODE_CALL = 0xe8,
	OPCODE_JUMP = 0xe9,
	OPCODE_TWO_BYTES = 0x0f,
	OPCODE_LONG_BRANCH = 0x80, /* with the condition in the low four bits */
	MODRM_CALL_TO_JUMP = 0x30, /* turns ff /2 into ff /4 */
};

static void clear_choice(void *choice)
{
	g_free(((struct choice *) choice)->name);
}

struct module_plan *module_plan_create(void)
{
	struct module_plan *plan = g_new0(struct module_plan, 1);

	plan->sites = g_array_new(FALSE, TRUE, sizeof(struct plan_site));
	plan->edits = g_array_new(FALSE, TRUE, sizeof(struct plan_edit));
	plan->names = g_string_new(NULL);
	signatures_init(&plan->signatures);
	plan->choices = g_array_new(FALSE, FALSE, sizeof(struct choice));
	g_array_set_clear_func(plan->choices, clear_choice);
	plan->import_sites = g_hash_table_new(NULL, NULL);
	plan->displaced = g_hash_table_new(NULL, NULL);
	return plan;
}

void module_plan_destroy(struct module_plan *plan)
{
	g_array_unref(plan->sites);
	g_array_unref(plan->edits);
	g_string_free(plan->names, TRUE);
	signatures_deinit(&plan->signatures);
	g_array_unref(plan->choices);
	g_hash_table_unref(plan->import_sites);
	g_hash_table_unref(plan->displaced);
	g_free(plan);
}

void module_plan_write(struct module_plan *plan, FILE *out)
{
	while (plan->names->len % sizeof(uint64_t))
		g_string_append_c(plan->names, '\0');
	plan->header.site_count = plan->sites->len;
	plan->header.edit_count = plan->edits->len;
	plan->header.names_size = plan->names->len;
	plan->header.signatures_size = plan->signatures.block.bytes->len;
	fwrite(&plan->header, sizeof(plan->header), 1, out);
	if (!plan->sites->len)
		return;
	fwrite(plan->sites->data, sizeof(struct plan_site), plan->sites->len, out);
	fwrite(plan->edits->data, sizeof(struct plan_edit), plan->edits->len, out);
	fwrite(plan->names->str, 1, plan->names->len, out);
	if (plan->header.signatures_size)
		fwrite(plan->signatures.block.bytes->data, 1, plan->header.signatures_size, out);
}

void module_plan_choose(struct module_plan *plan, const char *name, uint64_t size,
			const char *reason)
{
	struct choice choice = { g_strdup(name), size, reason, false };

	g_array_append_val(plan->choices, choice);
	*(reason ? &plan->header.left_alone : &plan->header.traced) += 1;
}

static struct plan_site *add_site(struct module_plan *plan, uint64_t function, const char *name,
				  enum site_kind kind)
{
	g_array_set_size(plan->sites, plan->sites->len + 1);

	struct plan_site *site =
		&g_array_index(plan->sites, struct plan_site, plan->sites->len - 1);

	site->function = function;
	site->kind = kind;
	site->name = plan->names->len;
	g_string_append_len(plan->names, name, (gssize) strlen(name) + 1);
	return site;
}

static void put(struct plan_site *site, const void *bytes, size_t size)
{
	g_assert(site->size + size <= sizeof(site->body));
	memcpy(site->body + site->size, bytes, size);
	site->size += size;
}

static void add_fixup(struct plan_site *site, struct plan_fixup fixup)
{
	g_assert(site->fixup_count < G_N_ELEMENTS(site->fixups));
	site->fixups[site->fixup_count++] = fixup;
}

/* The last four bytes of an instruction. */
static void put_distance(struct plan_site *site, uint64_t target, bool to_site)
{
	add_fixup(site, (struct plan_fixup){ target, site->size, site->size + 4, to_site });
	put(site, "\0\0\0", 4);
}

static void put_jump(struct plan_site *site, uint64_t target, bool to_site)
{
	put(site, &(uint8_t){ OPCODE_JUMP }, 1);
	put_distance(site, target, to_site);
}

/*
 * A moved call must leave its old return address, by which exceptions and dlopen() know the caller.
 * The call that pushes the word keeps the return predictor's depth right.
 */
static void put_return_address(struct plan_site *site, uint64_t address)
{
	uint8_t pushed = site->size + PLAN_JUMP_SIZE;

	/* call 1f; int3; 1: addq $distance, (%rsp) */
	put(site, "\xe8\x01\x00\x00\x00\xcc\x48\x81\x04\x24", 10);
	add_fixup(site, (struct plan_fixup){ address, site->size, pushed, false });
	put(site, "\0\0\0", 4);
}

static void put_copy(struct plan_site *site, const struct instruction *instruction)
{
	uint8_t start = site->size;

	put(site, instruction->bytes, instruction->length);
	if (instruction->memory)
		add_fixup(site, (struct plan_fixup){ instruction->memory,
						     start + instruction->displacement_at,
						     site->size, false });
	if (instruction->flow == FLOW_INDIRECT_CALL)
		site->body[start + instruction->modrm_at] ^= MODRM_CALL_TO_JUMP;
}

/* One more than its index; or 0. */
static uint32_t import_site(const struct module_plan *plan, uint64_t slot)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(plan->import_sites, GSIZE_TO_POINTER(slot)));
}

/* False if control does not go on to the next instruction. */
static bool move(const struct module_plan *plan, struct plan_site *site,
		 const struct instruction *instruction)
{
	enum flow flow = instruction->flow;
	bool is_indirect = flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL;

	if (flow == FLOW_CALL || flow == FLOW_INDIRECT_CALL)
		put_return_address(site, instruction_end(instruction));
	if (flow == FLOW_CALL || flow == FLOW_JUMP) {
		put_jump(site, instruction->target, false);
	} else if (flow == FLOW_BRANCH) {
		put(site,
		    (uint8_t[]){ OPCODE_TWO_BYTES,
				 OPCODE_LONG_BRANCH | (instruction->opcode & 15) },
		    2);
		put_distance(site, instruction->target, false);
	} else if (is_indirect && import_site(plan, instruction->memory)) {
		put_jump(site, import_site(plan, instruction->memory) - 1, true);
	} else if (flow != FLOW_NOP) {
		put_copy(site, instruction);
	}
	return flow == FLOW_PLAIN || flow == FLOW_NOP || flow == FLOW_BRANCH;
}

/* The new instruction ends where the old bytes did, so a call leaves the same return address. */
static void add_edit(struct module_plan *plan, const struct instruction *first, uint8_t size,
		     uint8_t opcode, uint32_t site)
{
	g_array_set_size(plan->edits, plan->edits->len + 1);

	struct plan_edit *edit =
		&g_array_index(plan->edits, struct plan_edit, plan->edits->len - 1);

	edit->address = first->address;
	edit->site = site;
	edit->size = size;
	memcpy(edit->original, first->bytes, size);
	memset(edit->replacement, OPCODE_NOP, size);
	edit->replacement[size - PLAN_JUMP_SIZE] = opcode;
}

void module_plan_add_import(struct module_plan *plan, uint64_t slot, const char *name)
{
	struct plan_site *site = add_site(plan, slot, name, SITE_TRACED);

	put(site, "\xff\x25", 2); /* jmp *slot(%rip) */
	put_distance(site, slot, false);
	g_hash_table_insert(plan->import_sites, GSIZE_TO_POINTER(slot),
			    GUINT_TO_POINTER(plan->sites->len));
}

void module_plan_add_entry(struct module_plan *plan, const struct image_function *function,
			   enum site_kind kind, const struct displaced *displaced)
{
	struct plan_site *site = add_site(plan, function->address, function->name, kind);
	bool goes_on = true;

	for (size_t i = 0; i < displaced->count; i++) {
		goes_on = move(plan, site, &displaced->instructions[i]);
		g_hash_table_add(plan->displaced,
				 GSIZE_TO_POINTER(displaced->instructions[i].address));
	}
	if (goes_on)
		put_jump(site, instruction_end(&displaced->instructions[displaced->count - 1]),
			 false);
	add_edit(plan, displaced->instructions, PLAN_JUMP_SIZE, OPCODE_JUMP, plan->sites->len - 1);
}

void module_plan_redirect(struct module_plan *plan, const struct instruction *instruction)
{
	if (instruction->length <= PLAN_EDIT_MAX &&
	    !g_hash_table_contains(plan->displaced, GSIZE_TO_POINTER(instruction->address)))
		add_edit(plan, instruction, instruction->length,
			 instruction->flow == FLOW_INDIRECT_CALL ? OPCODE_CALL : OPCODE_JUMP,
			 import_site(plan, instruction->memory) - 1);
}

bool module_plan_has_entry(const struct module_plan *plan, uint64_t entry)
{
	return g_hash_table_contains(plan->displaced, GSIZE_TO_POINTER(entry));
}

bool module_plan_has_import(const struct module_plan *plan, uint64_t slot)
{
	return import_site(plan, slot);
}
