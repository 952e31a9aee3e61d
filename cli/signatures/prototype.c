/* SPDX-License-Identifier: MIT */
/* Section 3.2.3 of the ABI, "Parameter Passing". */
#include "cli/signatures/prototype.h"

#include <string.h>

#define EIGHTBYTE 8

struct usage {
	uint32_t integers, vectors;
	uint64_t stack;
};

struct shape shape_of_scalar(enum captured_type type, uint64_t size)
{
	struct shape shape = { type, size, size, .doubtful = size - 1 >= REGISTER_PAIR_SIZE };
	enum abi_class class = type != CAPTURED_FLOAT ? CLASS_INTEGER
			       : size > EIGHTBYTE     ? CLASS_X87
						      : CLASS_VECTOR;

	memset(shape.classes, class, MIN(size, REGISTER_PAIR_SIZE));
	return shape;
}

struct shape shape_of_memory(uint64_t size, uint64_t alignment)
{
	return (struct shape){ CAPTURED_UNKNOWN, size, alignment, .classes = { CLASS_MEMORY } };
}

static void clear_placed(void *placed)
{
	g_free(((struct placed *) placed)->name);
}

struct prototype *prototype_create(void)
{
	struct prototype *prototype = g_new0(struct prototype, 1);

	prototype->parameters = g_array_new(FALSE, FALSE, sizeof(struct placed));
	g_array_set_clear_func(prototype->parameters, clear_placed);
	return prototype;
}

void prototype_destroy(struct prototype *prototype)
{
	g_array_unref(prototype->parameters);
	g_free(prototype);
}

void prototype_add(struct prototype *prototype, const char *name, struct shape shape)
{
	struct placed placed = {
		.name = name && *name ? g_strdup(name)
				      : g_strdup_printf("arg%u", prototype->parameters->len + 1),
		.shape = shape,
	};

	/* The parameters of a C++ pack share one name. */
	for (guint i = 0; i < prototype->parameters->len; i++) {
		if (strcmp(prototype_at(prototype, i)->name, placed.name) == 0) {
			g_autofree char *shared = placed.name;

			placed.name =
				g_strdup_printf("%s#%u", shared, prototype->parameters->len + 1);
		}
	}
	g_array_append_val(prototype->parameters, placed);
}

struct prototype *prototype_unknown(void)
{
	struct prototype *prototype = prototype_create();

	prototype->result.shape.shown_as = CAPTURED_UNKNOWN;
	prototype_add(prototype, CAPTURED_REST, prototype->result.shape);
	return prototype;
}

static enum abi_class class_of_eightbyte(const uint8_t *classes)
{
	enum abi_class class = CLASS_NONE;

	for (int i = 0; i < EIGHTBYTE; i++)
		class = MAX(class, classes[i]);
	return class;
}

/* The class of the first eightbyte, or CLASS_MEMORY. NEEDS gets the registers of the whole. */
static enum abi_class classify(const struct shape *shape, struct usage *needs)
{
	enum abi_class low = class_of_eightbyte(shape->classes);
	enum abi_class high = class_of_eightbyte(shape->classes + EIGHTBYTE);

	if (high == CLASS_VECTOR_UPPER && low != CLASS_VECTOR)
		high = CLASS_VECTOR;
	*needs = (struct usage){ .integers = (low == CLASS_INTEGER) + (high == CLASS_INTEGER),
				 .vectors = (low == CLASS_VECTOR) + (high == CLASS_VECTOR) };
	return high == CLASS_MEMORY || (high == CLASS_X87) != (low == CLASS_X87) ? CLASS_MEMORY
										 : low;
}

/* True if the caller passes the address for it, before all arguments. */
static bool place_result(struct placed *result)
{
	struct usage needs;
	enum abi_class class = classify(&result->shape, &needs);

	result->place = class == CLASS_INTEGER  ? PASSED_IN_INTEGER
			: class == CLASS_VECTOR ? PASSED_IN_VECTOR
			: class == CLASS_X87    ? PASSED_IN_X87
						: PASSED_UNKNOWN;
	return class == CLASS_MEMORY || result->shape.by_reference;
}

static uint64_t round_up(uint64_t value, uint64_t step)
{
	return (value + step - 1) / step * step;
}

static void place_parameter(struct placed *placed, struct usage *used)
{
	struct shape shape = placed->shape.by_reference
				     ? shape_of_scalar(CAPTURED_POINTER, EIGHTBYTE)
				     : placed->shape;
	struct usage needs;
	enum abi_class class = classify(&shape, &needs);

	if (class != CLASS_MEMORY && class != CLASS_X87 &&
	    used->integers + needs.integers <= INTEGER_ARGUMENTS &&
	    used->vectors + needs.vectors <= VECTOR_ARGUMENTS) {
		placed->place = class == CLASS_INTEGER  ? PASSED_IN_INTEGER
				: class == CLASS_VECTOR ? PASSED_IN_VECTOR
							: PASSED_UNKNOWN;
		placed->index = class == CLASS_INTEGER ? used->integers : used->vectors;
		used->integers += needs.integers;
		used->vectors += needs.vectors;
		return;
	}
	used->stack = round_up(used->stack, MAX(shape.alignment, EIGHTBYTE));
	placed->place = used->stack <= INT32_MAX ? PASSED_ON_STACK : PASSED_UNKNOWN;
	placed->index = (uint32_t) used->stack;
	used->stack += round_up(MIN(shape.size, UINT32_MAX), EIGHTBYTE);
}

void prototype_place(struct prototype *prototype)
{
	if (prototype->result.shape.doubtful)
		return;

	struct usage used = { .integers = place_result(&prototype->result) };

	for (guint i = 0;
	     i < prototype->parameters->len && !prototype_at(prototype, i)->shape.doubtful; i++)
		place_parameter(prototype_at(prototype, i), &used);
}
