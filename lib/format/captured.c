/* SPDX-License-Identifier: MIT */
/* Captured values, in both directions. */
#include "lib/format/captured.h"

#include <string.h>

static uint8_t *put_part(uint8_t *at, const void *bytes, uint8_t length)
{
	*at = length;
	if (length)
		memcpy(at + 1, bytes, length);
	return at + 1 + length;
}

uint8_t *captured_put(uint8_t *at, const struct captured *value)
{
	*at = value->type;
	return put_part(put_part(at + 1, value->name, value->name_length), value->data,
			value->size);
}

bool captured_take(struct captured_list *list, struct captured *value)
{
	const uint8_t *at = list->at;

	if (list->size < CAPTURED_OVERHEAD || at[0] == CAPTURED_END ||
	    at[1] > list->size - CAPTURED_OVERHEAD)
		return false;
	*value = (struct captured){ at[0], at[1], at[2 + at[1]], (const char *) at + 2,
				    at + CAPTURED_OVERHEAD + at[1] };

	uint32_t size = CAPTURED_OVERHEAD + value->name_length + value->size;

	if (size > list->size)
		return false;
	*list = (struct captured_list){ at + size, list->size - size };
	return true;
}

struct captured_list captured_unknown(bool is_result)
{
	static const uint8_t result[] = { CAPTURED_UNKNOWN, 0, 0 };
	static const uint8_t rest[] = { CAPTURED_UNKNOWN, 3, '.', '.', '.', 0 };

	return is_result ? (struct captured_list){ result, sizeof(result) }
			 : (struct captured_list){ rest, sizeof(rest) };
}
