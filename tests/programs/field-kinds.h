/* SPDX-License-Identifier: MIT */
/* A tracepoint with a field of every kind that LTTng-UST can write. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER kinds

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/programs/field-kinds.h"

#if !defined(FIELD_KINDS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define FIELD_KINDS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_ENUM(kinds, parity,
	LTTNG_UST_TP_ENUM_VALUES(
		lttng_ust_field_enum_value("even", 0)
		lttng_ust_field_enum_value("odd", 1)))

LTTNG_UST_TRACEPOINT_EVENT(kinds, all,
	LTTNG_UST_TP_ARGS(int, round, const char *, text, const int16_t *, numbers),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(int8_t, negative, -round)
		lttng_ust_field_integer_hex(uint64_t, large, UINT64_MAX - round)
		lttng_ust_field_integer_network(uint16_t, port, round)
		lttng_ust_field_float(float, quarter, round / 4.0f)
		lttng_ust_field_float(double, half, round / 2.0)
		lttng_ust_field_string(string, text + round % 9)
		lttng_ust_field_array_text(char, padded, text + round % 9, 6)
		lttng_ust_field_sequence_text(char, counted, text, uint8_t, round % 9)
		lttng_ust_field_array(int16_t, array, numbers, 3)
		lttng_ust_field_sequence(int16_t, sequence, numbers, uint32_t, round % 4)
		lttng_ust_field_enum(kinds, parity, int, parity, round % 2)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
