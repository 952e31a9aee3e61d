/* SPDX-License-Identifier: MIT */
/* Turns captured values into the model's text. One of a new type or size is unknown. */
#include "cli/read/threadline/values.h"

#include "cli/model/values.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_SIZE (UINT8_MAX + 1)
#define X87_SIZE 10
#define X87_BIAS 16383
#define X87_SPECIAL 0x7fff

static unsigned __int128 integer_of(const struct captured *value)
{
	const uint8_t *bytes = value->data;
	bool negative =
		value->type == CAPTURED_SIGNED && value->size && bytes[value->size - 1] >> 7;
	unsigned __int128 number = negative ? ~(unsigned __int128) 0 : 0;

	memcpy(&number, bytes, value->size);
	return number;
}

static void format_integer(char *text, const struct captured *value)
{
	unsigned __int128 number = integer_of(value);
	char digits[40], *first = digits + sizeof(digits) - 1;

	if (value->type == CAPTURED_SIGNED && number >> 127) {
		*text++ = '-';
		number = -number;
	}
	*first = '\0';
	for (; number > UINT64_MAX; number /= 10)
		*--first = (char) ('0' + number % 10);
	for (uint64_t rest = (uint64_t) number; rest || !*first; rest /= 10)
		*--first = (char) ('0' + rest % 10);
	g_strlcpy(text, first, sizeof(digits));
}

static long double real_of(const struct captured *value)
{
	union {
		float single;
		double twice;
		struct {
			uint64_t significand;
			uint16_t top;
		};
	} bits;

	memcpy(&bits, value->data, value->size);
	if (value->size != X87_SIZE)
		return value->size == sizeof(float) ? bits.single : bits.twice;

	int exponent = bits.top & X87_SPECIAL;
	long double magnitude = exponent < X87_SPECIAL
					? ldexpl(bits.significand, MAX(exponent, 1) - X87_BIAS - 63)
				: bits.significand << 1 ? NAN
							: INFINITY;

	return bits.top > X87_SPECIAL ? -magnitude : magnitude;
}

/* With few digits, but enough to give the same number again. */
static enum value_kind format_real(char *text, const struct captured *value)
{
	long double real = real_of(value);
	int digits = value->size == sizeof(float) ? FLT_DIG
		     : value->size == X87_SIZE    ? 18
						  : DBL_DIG;

	if (!isfinite(real)) {
		g_strlcpy(text, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf", TEXT_SIZE);
		return VALUE_NOT_FINITE;
	}
	for (int most = digits + 3; digits <= most; digits++) {
		snprintf(text, TEXT_SIZE, "%.*Lg", digits, real);
		if (value->size == sizeof(float) ? strtof(text, NULL) == real
		    : value->size == X87_SIZE    ? strtold(text, NULL) == real
						 : strtod(text, NULL) == real)
			break;
	}
	if (!strpbrk(text, ".e"))
		g_strlcat(text, ".0", TEXT_SIZE);
	return VALUE_NUMBER;
}

static enum value_kind format_pointer(char *text, const struct captured *value)
{
	uint64_t address = (uint64_t) integer_of(value);

	if (value->type == CAPTURED_WILD_STRING && !address)
		return VALUE_NULL_STRING;
	snprintf(text, TEXT_SIZE, "0x%" PRIx64, address);
	return value->type == CAPTURED_POINTER ? VALUE_POINTER : VALUE_WILD_STRING;
}

static void copy_text(char *text, const void *bytes, uint8_t size)
{
	memcpy(text, bytes, size);
	text[size] = '\0';
}

static enum value_kind format(char *text, const struct captured *value)
{
	uint8_t type = value->type, size = value->size;

	*text = '\0';
	if (type == CAPTURED_STRING || type == CAPTURED_CUT_STRING) {
		copy_text(text, value->data, size);
		return type == CAPTURED_STRING ? VALUE_STRING : VALUE_CUT_STRING;
	}
	if (type == CAPTURED_FLOAT &&
	    (size == sizeof(float) || size == sizeof(double) || size == X87_SIZE))
		return format_real(text, value);
	if ((type == CAPTURED_POINTER || type == CAPTURED_WILD_STRING) && size <= sizeof(uint64_t))
		return format_pointer(text, value);
	if (size > sizeof(__int128))
		return VALUE_UNKNOWN;
	if (type == CAPTURED_BOOLEAN && integer_of(value) <= 1) {
		g_strlcpy(text, integer_of(value) ? "true" : "false", TEXT_SIZE);
		return VALUE_BOOLEAN;
	}
	if (type != CAPTURED_SIGNED && type != CAPTURED_UNSIGNED && type != CAPTURED_BOOLEAN)
		return VALUE_UNKNOWN;
	format_integer(text, value);
	return VALUE_NUMBER;
}

static void append(GString *bytes, struct captured_list list, bool is_result)
{
	char name[TEXT_SIZE], text[TEXT_SIZE], label[TEXT_SIZE];
	struct captured value;

	*label = '\0';
	while (captured_take(&list, &value)) {
		if (value.type == CAPTURED_ENUMERATOR) {
			copy_text(label, value.name, value.name_length);
			continue;
		}
		copy_text(name, value.name, value.name_length);

		enum value_kind kind = format(text, &value);

		values_append(bytes, &(struct value){ kind,
						      is_result ? ""
						      : *name   ? name
								: "?",
						      text, kind == VALUE_NUMBER ? label : "" });
		*label = '\0';
		if (is_result)
			return;
	}
}

void values_enter(struct model *model, struct thread *thread, const struct function *function,
		  int64_t time_ns, struct captured_list args)
{
	if (!model->sink->wants_values) {
		model_enter(model, thread, function, time_ns, false);
		return;
	}

	g_autoptr(GString) bytes = g_string_sized_new(TEXT_SIZE);

	append(bytes, args, false);
	model_enter_with(model, thread, function, time_ns, bytes);
}

void values_add_result(struct model *model, struct thread *thread, struct captured_list result)
{
	const struct call_stack *stack = thread->stack;
	const struct frame *frame = stack->depth ? &stack->frames[stack->depth - 1] : NULL;

	if (!model->sink->wants_values || !frame || (!frame->values && !frame->inherited))
		return;

	g_autoptr(GString) bytes = g_string_sized_new(TEXT_SIZE);

	if (!frame->values)
		append(bytes, captured_unknown(false), false);
	append(bytes, result, true);
	model_add_values(thread, bytes);
}
