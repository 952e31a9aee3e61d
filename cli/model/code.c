/* SPDX-License-Identifier: MIT */
/* The functions at an address that may lie anywhere in them, as those of samples do. */
#include "cli/model/internal.h"

/* For a lookup by the address in a file alone. */
#define NO_ADDRESS UINT64_MAX

static bool look_up(struct model *model, enum symbol_kind kind, const struct module *module,
		    uint64_t address, struct symbol *symbol)
{
	return functions_find_symbol(model, kind, module, address, NO_ADDRESS, symbol);
}

/* GCC splits a function and inlines the parts into it again, perhaps under an alias. */
static bool is_part_of(const struct function *function, const struct symbol *inlined)
{
	const char *name = function->symbol ? function->symbol : function->name;

	return inlined->line == function->line && g_strcmp0(inlined->file, function->file) == 0 &&
	       strstr(inlined->linkage_name ? inlined->linkage_name : inlined->name, name);
}

const struct call_path *model_code_at(struct model *model, const struct module *module,
				      uint64_t address)
{
	const struct function *functions[1 + INLINED_LEVELS];
	uint64_t start = address;
	uint32_t depth = 1;
	struct symbol symbol;

	if (module && !look_up(model, SYMBOL_FUNCTION, module, address, &symbol) &&
	    look_up(model, SYMBOL_UNNAMED, module, address, &symbol))
		start -= symbol.offset;
	functions[0] = functions_resolve(model, module, start, module ? NO_ADDRESS : start);
	/* Only DWARF gives a function its file. */
	for (unsigned int level = 0;
	     functions[0]->file && level < INLINED_LEVELS &&
	     look_up(model, SYMBOL_INLINED, module, inlined_key(address, level), &symbol);
	     level++)
		if (!is_part_of(functions[depth - 1], &symbol))
			functions[depth++] = functions_intern_symbol(model, module, 0, &symbol);
	return model_path(model, functions, depth);
}

const struct function *model_generated_at(struct model *model, const struct module *module,
					  uint64_t address)
{
	struct symbol symbol;
	bool found =
		functions_find_symbol(model, SYMBOL_FUNCTION, module, address, address, &symbol);

	/* A method that was compiled several times is still one function. */
	return model_function_named(model, found ? symbol.name : "[generated code]", NULL, 0);
}

const struct function *model_overhead(struct model *model)
{
	return model_function_named(model, "[threadline overhead]", NULL, 0);
}

const struct function *model_unknown_callers(struct model *model)
{
	return model_function_named(model, "[unknown callers]", NULL, 0);
}
