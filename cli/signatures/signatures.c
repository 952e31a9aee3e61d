/* SPDX-License-Identifier: MIT */
/* TYPES come first, then DWARF for a function, or the table of libc for an import. */
#include "cli/signatures/signatures.h"

#include "cli/signatures/typed.h"
#include "cli/symbols/lines.h"

#include <dwarf.h>

void signatures_init(struct signatures *signatures)
{
	*signatures = (struct signatures){ 0 };
	signature_block_init(&signatures->block);
}

void signatures_deinit(struct signatures *signatures)
{
	signatures_forget_file(signatures);
	signature_block_deinit(&signatures->block);
}

void signatures_forget_file(struct signatures *signatures)
{
	g_clear_pointer(&signatures->units, g_hash_table_unref);
	g_clear_pointer(&signatures->shapes, shapes_destroy);
	g_clear_pointer(&signatures->lines, lines_close);
}

/* Takes over PROTOTYPE, which may be NULL. */
static uint32_t add(struct signatures *signatures, struct prototype *prototype)
{
	g_autoptr(Prototype) owned = prototype;

	return owned ? signature_block_add(&signatures->block, owned) : 0;
}

static int note_codeless(Dwarf_Die *function, void *by_name)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

	name = name ? name : dwarf_diename(function);
	if (name && !dwarf_hasattr(function, DW_AT_low_pc) &&
	    !dwarf_hasattr(function, DW_AT_ranges))
		g_hash_table_insert(by_name, (char *) name, g_memdup2(function, sizeof(*function)));
	return DWARF_CB_OK;
}

/* Of two functions with the same code, gcc gives the address of only one. */
static Dwarf_Die *find_by_name(struct signatures *signatures, const struct entry_point *entry)
{
	Dwarf_Die *unit = lines_unit(signatures->lines, entry->address);
	GHashTable *by_name = unit ? g_hash_table_lookup(signatures->units, unit->addr) : NULL;

	if (unit && !by_name) {
		by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
		g_hash_table_insert(signatures->units, unit->addr, by_name);
		dwarf_getfuncs(unit, note_codeless, by_name, 0);
	}
	return by_name ? g_hash_table_lookup(by_name, entry->symbol) : NULL;
}

static struct prototype *from_dwarf(struct signatures *signatures, Elf *elf,
				    const struct entry_point *entry)
{
	if (!signatures->lines) {
		signatures->lines = lines_open(elf);
		signatures->shapes = shapes_create();
		signatures->units = g_hash_table_new_full(NULL, NULL, NULL,
							  (GDestroyNotify) g_hash_table_unref);
	}

	Dwarf_Die *function = lines_function(signatures->lines, entry->address);

	function = function ? function : find_by_name(signatures, entry);
	return function ? prototype_declared(signatures->shapes, function, entry) : NULL;
}

uint32_t signatures_add_function(struct signatures *signatures, Elf *elf,
				 const struct entry_point *entry, const char *types)
{
	/* TYPES are those of the source, and a clone has others. */
	return add(signatures, types && !symbol_is_clone(entry->symbol)
				       ? prototype_parse(types, NULL)
				       : from_dwarf(signatures, elf, entry));
}

uint32_t signatures_add_import(struct signatures *signatures, const char *symbol, const char *types)
{
	types = types ? types : libc_types(symbol);
	return add(signatures, types ? prototype_parse(types, NULL) : NULL);
}

uint32_t signatures_add_unknown(struct signatures *signatures)
{
	return add(signatures, prototype_unknown());
}
