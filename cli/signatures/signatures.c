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

/* A name that two have leads to neither. */
static int note_codeless(Dwarf_Die *function, void *by_name)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

	name = name ? name : dwarf_diename(function);
	if (name && !dwarf_hasattr(function, DW_AT_low_pc) &&
	    !dwarf_hasattr(function, DW_AT_ranges) &&
	    (!dwarf_hasattr(function, DW_AT_abstract_origin) ||
	     dwarf_hasattr(function, DW_AT_linkage_name)))
		g_hash_table_insert(by_name, (char *) name,
				    g_hash_table_contains(by_name, name)
					    ? NULL
					    : g_memdup2(function, sizeof(*function)));
	return DWARF_CB_OK;
}

/* Such a unit of gcc's has the code, and those of the source files have the declarations. */
static bool is_from_link_time(Dwarf_Die *unit)
{
	return g_strcmp0(dwarf_diename(unit), "<artificial>") == 0;
}

static GHashTable *list_codeless(Dwarf_Die *unit)
{
	GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	Dwarf_Die other;

	if (!is_from_link_time(unit)) {
		dwarf_getfuncs(unit, note_codeless, by_name, 0);
		return by_name;
	}
	for (Dwarf_CU *at = NULL;
	     dwarf_get_units(dwarf_cu_getdwarf(unit->cu), at, &at, NULL, NULL, &other, NULL) == 0;)
		dwarf_getfuncs(&other, note_codeless, by_name, 0);
	return by_name;
}

/* Of two functions with the same code, gcc gives the address of only one. */
static Dwarf_Die *find_by_name(struct signatures *signatures, const struct entry_point *entry)
{
	Dwarf_Die *unit = lines_unit(signatures->lines, entry->address);

	if (!unit || !*entry->symbol)
		return NULL;

	void *key = is_from_link_time(unit) ? NULL : unit->addr;
	g_auto(GStrv) name = g_strsplit(entry->symbol, ".lto_priv", 2);

	if (!g_hash_table_contains(signatures->units, key))
		g_hash_table_insert(signatures->units, key, list_codeless(unit));
	return g_hash_table_lookup(g_hash_table_lookup(signatures->units, key), name[0]);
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
