/* SPDX-License-Identifier: MIT */
/* Whatever is not understood gets a doubtful shape, and never a guess. */
#include "cli/signatures/shapes.h"

#include <dwarf.h>
#include <string.h>

/* Of types within types. Damaged DWARF can have a chain of any length. */
#define NESTING_MAX 200
#define POINTER_SIZE 8

struct shapes {
	GHashTable *known; /* the address of a DIE -> struct shape */
	GPtrArray *enumerations;
	unsigned int nesting;
};

static const struct shape doubtful = { CAPTURED_UNKNOWN, .doubtful = true };

struct shapes *shapes_create(void)
{
	struct shapes *shapes = g_new0(struct shapes, 1);

	shapes->known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	shapes->enumerations = g_ptr_array_new_with_free_func((GDestroyNotify) g_array_unref);
	return shapes;
}

void shapes_destroy(struct shapes *shapes)
{
	g_hash_table_unref(shapes->known);
	g_ptr_array_unref(shapes->enumerations);
	g_free(shapes);
}

uint64_t die_number(Dwarf_Die *die, unsigned int name, uint64_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number
											  : absent;
}

bool die_has_flag(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	bool flag;

	return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

bool die_follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

/* Without typedefs and qualifiers, and out of its type unit. */
static bool bare_type_of(Dwarf_Die *owner, Dwarf_Die *type)
{
	if (!die_follow(owner, DW_AT_type, type) || dwarf_peel_type(type, type) != 0)
		return false;
	return !dwarf_hasattr(type, DW_AT_signature) || die_follow(type, DW_AT_signature, type);
}

static const char *name_of(Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	return name ? name : "";
}

static struct shape of_vector(uint64_t size)
{
	struct shape shape = { CAPTURED_UNKNOWN, size, size, .classes = { CLASS_VECTOR } };

	/* Where a longer one goes depends on the instruction set that was chosen. */
	shape.doubtful = size != 8 && size != 16;
	shape.classes[8] = size == 16 ? CLASS_VECTOR_UPPER : CLASS_NONE;
	return shape;
}

static struct shape hidden(struct shape shape)
{
	shape.shown_as = CAPTURED_UNKNOWN;
	return shape;
}

static struct shape of_float(Dwarf_Die *type, uint64_t size)
{
	if (size == 16 && strstr(name_of(type), "128"))
		return of_vector(size);
	return size >= 4 ? shape_of_scalar(CAPTURED_FLOAT, size)
			 : hidden(shape_of_scalar(CAPTURED_FLOAT, size));
}

static struct shape of_complex(uint64_t size)
{
	struct shape shape = { CAPTURED_UNKNOWN, size, size / 2, .doubtful = size > 16 };

	memset(shape.classes, CLASS_VECTOR, MIN(size, sizeof(shape.classes)));
	return shape;
}

static struct shape of_base_type(Dwarf_Die *type, uint64_t size)
{
	/* The bits above its width are undefined. */
	if (strstr(name_of(type), "_BitInt"))
		return size <= 8 ? hidden(shape_of_scalar(CAPTURED_SIGNED, size)) : doubtful;
	switch (die_number(type, DW_AT_encoding, 0)) {
	case DW_ATE_boolean:
		return shape_of_scalar(CAPTURED_BOOLEAN, size);
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return shape_of_scalar(CAPTURED_SIGNED, size);
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		return shape_of_scalar(CAPTURED_UNSIGNED, size);
	case DW_ATE_float:
		return of_float(type, size);
	case DW_ATE_complex_float:
		return of_complex(size);
	default:
		return doubtful;
	}
}

static struct shape of_enumeration(struct shapes *shapes, Dwarf_Die *type, uint64_t size)
{
	GArray *enumerators = g_array_new(FALSE, FALSE, sizeof(struct named_number));
	bool is_signed = shapes_find(shapes, type).shown_as == CAPTURED_SIGNED;
	struct shape shape = shape_of_scalar(is_signed ? CAPTURED_SIGNED : CAPTURED_UNSIGNED, size);

	g_ptr_array_add(shapes->enumerations, enumerators);
	if (size == 0 || size > sizeof(uint64_t))
		return shape;
	for_each_child (child, type) {
		struct named_number number = { die_number(child, DW_AT_const_value, 0),
					       dwarf_diename(child) };

		if (dwarf_tag(child) != DW_TAG_enumerator || !number.name)
			continue;
		/* Before DWARF 3, an enumeration has no underlying type. */
		if ((int64_t) number.value < 0 && !dwarf_hasattr(type, DW_AT_type))
			shape.shown_as = CAPTURED_SIGNED;
		number.value &= UINT64_MAX >> (64 - 8 * size);
		g_array_append_val(enumerators, number);
	}
	shape.enumerators = enumerators;
	return shape;
}

static struct shape of_pointer(Dwarf_Die *type)
{
	Dwarf_Die target;
	bool is_string = bare_type_of(type, &target) && dwarf_tag(&target) == DW_TAG_base_type &&
			 strcmp(name_of(&target), "char") == 0;

	return shape_of_scalar(is_string ? CAPTURED_STRING : CAPTURED_POINTER, POINTER_SIZE);
}

static struct shape of_member_pointer(Dwarf_Die *type)
{
	Dwarf_Die target;
	bool is_method =
		bare_type_of(type, &target) && dwarf_tag(&target) == DW_TAG_subroutine_type;
	struct shape shape = shape_of_scalar(CAPTURED_UNKNOWN, is_method ? 16 : 8);

	shape.alignment = POINTER_SIZE;
	return shape;
}

static void merge_part(struct shape *whole, const struct shape *part, uint64_t offset)
{
	whole->doubtful |= part->doubtful;
	whole->by_reference |= part->by_reference;
	whole->alignment = MAX(whole->alignment, part->alignment);
	for (uint64_t i = 0; offset < REGISTER_PAIR_SIZE && offset + i < REGISTER_PAIR_SIZE; i++) {
		uint8_t *class = &whole->classes[offset + i];
		uint8_t low = MIN(*class, part->classes[i]), high = MAX(*class, part->classes[i]);

		*class =
			high == CLASS_X87 && low != CLASS_NONE && low != high ? CLASS_MEMORY : high;
	}
}

static struct shape of_array(struct shapes *shapes, Dwarf_Die *type)
{
	struct shape element = shapes_find(shapes, type),
		     shape = { CAPTURED_UNKNOWN, 0, .alignment = 1 };

	/* A flexible member has no size. */
	if (dwarf_aggregate_size(type, &shape.size) != 0)
		shape.size = 0;
	if (dwarf_hasattr(type, DW_AT_GNU_vector))
		return of_vector(shape.size);
	merge_part(&shape, &element, REGISTER_PAIR_SIZE);
	for (uint64_t at = 0; element.size && at < MIN(shape.size, REGISTER_PAIR_SIZE);
	     at += element.size)
		merge_part(&shape, &element, at);
	return shape;
}

/* What gcc's DWARF tells of the methods that decide how a class is passed. */
struct copying {
	bool is_custom, any_deleted, any_usable;
};

/* Whether METHOD's one parameter, after `this`, is a reference to its own class. */
static bool takes_own_class(Dwarf_Die *method, Dwarf_Die *class, bool *takes_more)
{
	Dwarf_Die type, target;
	bool found = false;

	for_each_child (child, method) {
		if (dwarf_tag(child) != DW_TAG_formal_parameter ||
		    die_has_flag(child, DW_AT_artificial))
			continue;
		*takes_more = found;
		if (found)
			break;
		found = bare_type_of(child, &type) &&
			(dwarf_tag(&type) == DW_TAG_reference_type ||
			 dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
			bare_type_of(&type, &target) &&
			(target.addr == class->addr ||
			 strcmp(name_of(&target), name_of(class)) == 0);
		if (!found)
			break;
	}
	return found;
}

static void note_method(struct shape *shape, struct copying *copying, Dwarf_Die *method,
			Dwarf_Die *class)
{
	const char *name = name_of(method), *class_name = name_of(class);
	size_t length = strcspn(class_name, "<");
	bool takes_more = false;
	bool copies = strlen(name) == length && strncmp(name, class_name, length) == 0 &&
		      takes_own_class(method, class, &takes_more);

	if (!copies && name[0] != '~')
		return;
	/* It is a copy constructor only if the rest have defaults, and DWARF does not tell. */
	if (takes_more)
		shape->doubtful = true;
	else if (die_has_flag(method, DW_AT_deleted))
		copying->any_deleted |= copies;
	else if (die_has_flag(method, DW_AT_artificial) ||
		 die_number(method, DW_AT_defaulted, 0) == DW_DEFAULTED_in_class)
		copying->any_usable |= copies;
	else
		copying->is_custom = true;
}

/* False if the member lies where its type could not, as in a packed structure. */
static bool add_member(struct shapes *shapes, struct shape *shape, Dwarf_Die *member)
{
	struct shape part = shapes_find(shapes, member);
	uint64_t offset = die_number(member, DW_AT_data_member_location, 0);
	uint64_t bits = die_number(member, DW_AT_bit_size, 0);

	if (dwarf_hasattr(member, DW_AT_data_member_location) && offset == 0)
		shape->doubtful |= die_number(member, DW_AT_data_member_location, 1) != 0;
	if (bits && dwarf_hasattr(member, DW_AT_data_bit_offset)) {
		uint64_t first = die_number(member, DW_AT_data_bit_offset, 0);

		offset = first / 8;
		memset(part.classes, CLASS_NONE, sizeof(part.classes));
		memset(part.classes, CLASS_INTEGER,
		       MIN((first % 8 + bits + 7) / 8, sizeof(part.classes)));
	}
	merge_part(shape, &part, offset);
	shape->alignment = MAX(shape->alignment, die_number(member, DW_AT_alignment, 0));
	return bits || part.alignment == 0 || offset % part.alignment == 0;
}

static struct shape of_structure(struct shapes *shapes, Dwarf_Die *type, uint64_t size)
{
	struct shape shape = { CAPTURED_UNKNOWN, size, .alignment = 1 };
	uint64_t stated = die_number(type, DW_AT_calling_convention, 0);
	struct copying copying = { 0 };
	bool aligned = true;

	/* With clang, only the C++ library's own debug file describes its strings. */
	if (dwarf_hasattr(type, DW_AT_declaration))
		return g_str_has_prefix(name_of(type), "basic_string<")
			       ? (struct shape){ CAPTURED_UNKNOWN, .by_reference = true }
			       : doubtful;
	for_each_child (child, type) {
		int tag = dwarf_tag(child);

		copying.is_custom |= die_number(child, DW_AT_virtuality, 0) != 0;
		if (tag == DW_TAG_subprogram && !stated)
			note_method(&shape, &copying, child, type);
		else if ((tag == DW_TAG_member && !dwarf_hasattr(child, DW_AT_declaration)) ||
			 tag == DW_TAG_inheritance)
			aligned &= add_member(shapes, &shape, child);
		shape.doubtful |= tag == DW_TAG_variant_part;
	}
	shape.by_reference |= copying.is_custom || (copying.any_deleted && !copying.any_usable);
	if (stated)
		shape.by_reference = stated == DW_CC_pass_by_reference;
	shape.doubtful &= !shape.by_reference;
	if (!aligned || size % shape.alignment)
		shape.alignment = 1;
	shape.alignment = MAX(shape.alignment, die_number(type, DW_AT_alignment, 0));
	if (!aligned || size > REGISTER_PAIR_SIZE)
		shape.classes[0] = CLASS_MEMORY;
	return shape;
}

static struct shape of_type(struct shapes *shapes, Dwarf_Die *type)
{
	uint64_t size = die_number(type, DW_AT_byte_size, 0);

	switch (dwarf_tag(type)) {
	case DW_TAG_base_type:
		return of_base_type(type, size);
	case DW_TAG_enumeration_type:
		return of_enumeration(shapes, type, size);
	case DW_TAG_pointer_type:
		return of_pointer(type);
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return shape_of_scalar(CAPTURED_POINTER, POINTER_SIZE);
	case DW_TAG_ptr_to_member_type:
		return of_member_pointer(type);
	case DW_TAG_unspecified_type:
		return strstr(name_of(type), "nullptr")
			       ? shape_of_scalar(CAPTURED_UNKNOWN, POINTER_SIZE)
			       : doubtful;
	case DW_TAG_array_type:
		return of_array(shapes, type);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return of_structure(shapes, type, size);
	default:
		return doubtful;
	}
}

struct shape shapes_find(struct shapes *shapes, Dwarf_Die *owner)
{
	Dwarf_Die type;

	if (!dwarf_hasattr_integrate(owner, DW_AT_type))
		return (struct shape){ .shown_as = CAPTURED_END };
	if (!die_follow(owner, DW_AT_type, &type))
		return doubtful;
	/* A typedef of void. */
	if (dwarf_peel_type(&type, &type) == 1)
		return (struct shape){ .shown_as = CAPTURED_END };
	if (!bare_type_of(owner, &type) || shapes->nesting == NESTING_MAX)
		return doubtful;

	struct shape *shape = g_hash_table_lookup(shapes->known, type.addr);

	if (shape)
		return *shape;
	/* So a type that contains itself is doubtful. */
	shape = g_memdup2(&doubtful, sizeof(doubtful));
	g_hash_table_insert(shapes->known, type.addr, shape);
	shapes->nesting++;
	*shape = of_type(shapes, &type);
	shapes->nesting--;
	return *shape;
}
