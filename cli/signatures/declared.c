/* SPDX-License-Identifier: MIT */
/*
 * There are two witnesses to where an argument is. The ABI is right unless the compiler changed the
 * function's convention. The location that DWARF gives at the entry is right unless the function
 * begins by assigning to the parameter, but unoptimised code has none. Where the convention holds,
 * a value is shown unless they disagree. Where it may not hold, only DWARF is asked.
 */
#include "cli/signatures/declared.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define PARAMETERS_MAX 256
#define ORIGINS_MAX 8
#define DWARF_XMM0 17
/* From this release on, clang marks a function from which it has removed a parameter or result. */
#define CLANG_MARKS_CHANGES 15

struct location {
	bool exists; /* anywhere in the function */
	enum passing place;
	uint32_t index;
	bool is_confirmed; /* by the ABI, in a function that is not marked as changed */
};

struct reading {
	struct shapes *shapes;
	Dwarf_Die *function, unit;
	const struct entry_point *entry;
	long clang; /* its major release; 0 for another compiler */
	uint64_t convention;
	struct prototype *prototype;
	GArray *locations; /* one for each parameter */
};

bool symbol_is_clone(const char *symbol)
{
	static const char *const renamings[] = { ".lto_priv", ".llvm", ".__uniq", ".localalias" };

	for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		bool harmless = g_ascii_isdigit(dot[1]) && dot != strchr(symbol, '.');

		for (size_t i = 0; i < G_N_ELEMENTS(renamings); i++)
			harmless |= g_str_has_prefix(dot, renamings[i]);
		if (!harmless)
			return true;
	}
	return false;
}

static bool counts_from_caller(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	return dwarf_attr(function, DW_AT_frame_base, &attribute) &&
	       dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1 &&
	       operations->atom == DW_OP_call_frame_cfa;
}

static struct location found_at(enum passing place, uint64_t index)
{
	return (struct location){ .exists = true, .place = place, .index = (uint32_t) index };
}

static struct location understand(const struct reading *reading, const Dwarf_Op *operation)
{
	/* DWARF's numbers of rdi, rsi, rdx, rcx, r8 and r9. */
	static const uint8_t integers[INTEGER_ARGUMENTS] = { 5, 4, 1, 2, 8, 9 };
	uint64_t number = operation->atom == DW_OP_regx ? operation->number
							: (uint64_t) operation->atom - DW_OP_reg0;

	if (operation->atom == DW_OP_fbreg && operation->number <= INT32_MAX &&
	    counts_from_caller(reading->function))
		return found_at(PASSED_ON_STACK, operation->number);
	for (uint32_t i = 0; i < INTEGER_ARGUMENTS; i++)
		if (number == integers[i])
			return found_at(PASSED_IN_INTEGER, i);
	if (number - DWARF_XMM0 < VECTOR_ARGUMENTS)
		return found_at(PASSED_IN_VECTOR, number - DWARF_XMM0);
	return (struct location){ .exists = true };
}

static struct location locate(const struct reading *reading, Dwarf_Die *parameter)
{
	uint64_t entry = reading->entry->address;
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	if (!parameter || !dwarf_attr(parameter, DW_AT_location, &attribute))
		return (struct location){ 0 };
	/* An empty range counts: gcc gives one to a parameter that is assigned to at once. */
	for (ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &start, &end,
							&operations, &count)) > 0;)
		if (start == entry || (start < entry && entry < end))
			return count == 1 ? understand(reading, operations)
					  : (struct location){ .exists = true };
	return (struct location){ .exists = true };
}

/* The DIE that has the parameters as the source has them. */
static Dwarf_Die origin_of(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;

	for (int i = 0; i < ORIGINS_MAX && dwarf_hasattr(&origin, DW_AT_abstract_origin); i++)
		die_follow(&origin, DW_AT_abstract_origin, &origin);
	return origin;
}

static GArray *parameters_of(Dwarf_Die *function)
{
	GArray *parameters = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));

	for_each_child (child, function) {
		if (dwarf_tag(child) == DW_TAG_formal_parameter)
			g_array_append_vals(parameters, child, 1);
		if (dwarf_tag(child) != DW_TAG_GNU_formal_parameter_pack)
			continue;
		for_each_child (packed, child)
			g_array_append_vals(parameters, packed, 1);
	}
	return parameters;
}

static Dwarf_Die *instance_of(const Dwarf_Die *declared, const GArray *instances)
{
	for (guint i = 0; i < instances->len; i++)
		if (origin_of(&g_array_index(instances, Dwarf_Die, i)).addr == declared->addr)
			return &g_array_index(instances, Dwarf_Die, i);
	return NULL;
}

static bool is_c(int language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == 0x2c /* C17 */;
}

static bool is_cxx(int language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == 0x2a /* C++17 */ || language == 0x2b /* C++20 */;
}

static struct shape shape_of(const struct reading *reading, Dwarf_Die *parameter)
{
	struct shape shape = shapes_find(reading->shapes, parameter);
	Dwarf_Die origin = origin_of(reading->function), unit;

	if (shape.shown_as == CAPTURED_END)
		return (struct shape){ CAPTURED_UNKNOWN, .doubtful = true };
	/* A function that is defined in the old style gets its floats as doubles. */
	if (shape.shown_as == CAPTURED_FLOAT && shape.size == sizeof(float) &&
	    dwarf_diecu(&origin, &unit, NULL, NULL) && is_c(dwarf_srclang(&unit)) &&
	    !die_has_flag(&origin, DW_AT_prototyped))
		return shape_of_scalar(CAPTURED_FLOAT, sizeof(double));
	return shape;
}

static bool list_parameters(struct reading *reading)
{
	Dwarf_Die origin = origin_of(reading->function);
	g_autoptr(GArray) declared = parameters_of(&origin);
	g_autoptr(GArray) instances = parameters_of(reading->function);
	guint matched = 0;

	if (declared->len > PARAMETERS_MAX || instances->len > PARAMETERS_MAX)
		return false;
	for (guint i = 0; i < declared->len; i++) {
		Dwarf_Die *parameter = &g_array_index(declared, Dwarf_Die, i);
		Dwarf_Die *instance = instance_of(parameter, instances);
		struct location location = locate(reading, instance);

		matched += instance != NULL;
		/* gcc declares a constructor with the hidden parameters of all its variants. */
		if (!instance && i > 0 && !reading->clang &&
		    die_has_flag(parameter, DW_AT_artificial))
			continue;
		prototype_add(reading->prototype, dwarf_diename(parameter),
			      shape_of(reading, parameter));
		g_array_append_val(reading->locations, location);
	}
	/* gcc can leave a pack empty in the declaration, and fill it only in the instance. */
	for (guint i = declared->len; matched == declared->len && i < instances->len; i++) {
		Dwarf_Die *instance = &g_array_index(instances, Dwarf_Die, i);
		struct location location = locate(reading, instance);

		if (dwarf_hasattr(instance, DW_AT_abstract_origin))
			continue;
		prototype_add(reading->prototype, dwarf_diename(instance),
			      shape_of(reading, instance));
		g_array_append_val(reading->locations, location);
	}
	return true;
}

static struct location *location_at(const struct reading *reading, guint index)
{
	return &g_array_index(reading->locations, struct location, index);
}

static bool agrees(const struct location *location, const struct placed *placed)
{
	return location->place == placed->place && location->index == placed->index;
}

static bool is_contradicted(const struct reading *reading)
{
	for (guint i = 0; i < reading->locations->len; i++) {
		const struct placed *placed = prototype_at(reading->prototype, i);

		if (location_at(reading, i)->place && placed->place &&
		    placed->shape.shown_as != CAPTURED_UNKNOWN &&
		    !agrees(location_at(reading, i), placed))
			return true;
	}
	return false;
}

static bool is_optimised_by_clang(const struct reading *reading)
{
	return reading->clang && (dwarf_hasattr(reading->function, DW_AT_call_all_calls) ||
				  dwarf_hasattr(reading->function, DW_AT_GNU_all_call_sites));
}

/*
 * clang changes a local function under its old name. A parameter that it has removed, or replaced
 * with what it points to, has no location. A structure may have been taken apart.
 */
static bool clang_kept_parameters(const struct reading *reading)
{
	if (reading->prototype->result.shape.shown_as == CAPTURED_UNKNOWN)
		return false;
	for (guint i = 0; i < reading->locations->len; i++)
		if (!location_at(reading, i)->exists ||
		    prototype_at(reading->prototype, i)->shape.shown_as == CAPTURED_UNKNOWN)
			return false;
	return reading->clang >= CLANG_MARKS_CHANGES && !is_contradicted(reading);
}

/* Compilers keep the order of the parameters, so any other order comes from an assignment. */
static bool locations_are_in_order(const struct reading *reading)
{
	int64_t last[PASSED_ON_STACK + 1] = { -1, -1, -1, -1, -1 };

	for (guint i = 0; i < reading->locations->len; i++) {
		const struct location *location = location_at(reading, i);

		if (location->place && location->index <= last[location->place])
			return false;
		last[location->place] = location->index;
	}
	return true;
}

/*
 * After a leading `a = b`, clang gives b's register as the location of a. The order betrays that
 * only if b has a place as well.
 */
static bool may_hold_another(const struct reading *reading, const struct shape *shape)
{
	for (guint i = 0; reading->clang && i < reading->locations->len; i++) {
		const struct shape *other = &prototype_at(reading->prototype, i)->shape;

		if (!location_at(reading, i)->place && other->classes[0] == shape->classes[0] &&
		    other->size >= shape->size)
			return true;
	}
	return false;
}

/* For those that the ABI has given no place. */
static void place_by_locations(struct reading *reading)
{
	if (!locations_are_in_order(reading))
		return;
	for (guint i = 0; i < reading->locations->len; i++) {
		struct placed *placed = prototype_at(reading->prototype, i);
		const struct location *location = location_at(reading, i);

		if (placed->place ||
		    (!location->is_confirmed && may_hold_another(reading, &placed->shape)) ||
		    (placed->shape.size > sizeof(uint64_t) && location->place != PASSED_ON_STACK))
			continue;
		placed->place = location->place;
		placed->index = location->index;
	}
}

static bool is_int128(const struct shape *shape)
{
	return shape->size == 16 &&
	       (shape->shown_as == CAPTURED_SIGNED || shape->shown_as == CAPTURED_UNSIGNED);
}

/* Takes back each place that the ABI has given, and that there is a reason to doubt. */
static void check_places(struct reading *reading, bool is_conventional)
{
	bool contradicted = is_contradicted(reading);

	for (guint i = 0; i < reading->locations->len; i++) {
		struct placed *placed = prototype_at(reading->prototype, i);
		struct location *location = location_at(reading, i);

		location->is_confirmed =
			reading->convention == DW_CC_normal && agrees(location, placed);
		/* Each release of clang has its own way with one that finds no two registers. */
		if (reading->clang && is_int128(&placed->shape) && placed->place == PASSED_ON_STACK)
			is_conventional = false;
		/* clang's callers leave out an argument that they know to be unused. */
		if (!is_conventional || (contradicted && !agrees(location, placed)) ||
		    (is_optimised_by_clang(reading) && !location->exists))
			placed->place = PASSED_UNKNOWN;
	}
	if (!is_conventional || !contradicted)
		place_by_locations(reading);
}

static void place(struct reading *reading)
{
	int language = dwarf_srclang(&reading->unit);
	bool is_plain = reading->convention == DW_CC_normal &&
			!symbol_is_clone(reading->entry->symbol) &&
			(is_c(language) || is_cxx(language));
	bool may_be_changed = is_optimised_by_clang(reading) && reading->entry->is_local;

	prototype_place(reading->prototype);
	if (!is_plain || (may_be_changed && reading->clang < CLANG_MARKS_CHANGES))
		reading->prototype->result.place = PASSED_UNKNOWN;
	check_places(reading, is_plain && (!may_be_changed || clang_kept_parameters(reading)));
}

/* With -g1 every function looks like `void f(void)`. */
static bool has_types(struct reading *reading)
{
	Dwarf_Die origin = origin_of(reading->function), unit;

	if (reading->prototype->parameters->len > 0 ||
	    dwarf_hasattr_integrate(&origin, DW_AT_type) || die_has_flag(&origin, DW_AT_prototyped))
		return true;
	if (!dwarf_diecu(&origin, &unit, NULL, NULL))
		return false;
	for_each_child (child, &unit)
		if (dwarf_tag(child) == DW_TAG_base_type || dwarf_hasattr(child, DW_AT_type))
			return true;
	return false;
}

static long clang_release(Dwarf_Die *unit)
{
	static const char mark[] = "clang version ";
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
	const char *found = producer ? strstr(producer, mark) : NULL;

	return found ? MAX(strtol(found + strlen(mark), NULL, 10), 1) : 0;
}

struct prototype *prototype_declared(struct shapes *shapes, Dwarf_Die *function,
				     const struct entry_point *entry)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	g_autoptr(Prototype) prototype = prototype_create();
	struct reading reading = { .shapes = shapes,
				   .function = function,
				   .entry = entry,
				   .prototype = prototype,
				   .locations = locations };

	if (!dwarf_diecu(function, &reading.unit, NULL, NULL) ||
	    dwarf_srclang(&reading.unit) == DW_LANG_Mips_Assembler)
		return NULL;
	reading.clang = clang_release(&reading.unit);
	reading.convention = die_number(function, DW_AT_calling_convention, DW_CC_normal);
	prototype->result.shape = shapes_find(shapes, function);
	if (!list_parameters(&reading) || !has_types(&reading))
		return NULL;
	/* Such a piece begins in the middle of its function, when a parameter may have changed. */
	if (!strstr(entry->symbol, ".part."))
		place(&reading);
	return g_steal_pointer(&prototype);
}
