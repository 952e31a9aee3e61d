/* SPDX-License-Identifier: MIT */
/* From a class and its structure to the lists that the CTF writer takes. */
#include "cli/ctf/schema.h"

void ctf_class_fields(const struct ctf_class *class, struct ctf_field fields[CTF_MAX_FIELDS + 1])
{
	for (int i = 0; i <= CTF_MAX_FIELDS; i++)
		fields[i] = class->members[i].field;
}

static union ctf_value value_of(enum ctf_type type, const void *member)
{
	const struct words *words = member;
	const struct ids *ids = member;

	switch (type) {
	case CTF_U8:
		return (union ctf_value){ .u = *(const uint8_t *) member };
	case CTF_U32:
	case CTF_SHORT_ADDRESS:
		return (union ctf_value){ .u = *(const uint32_t *) member };
	case CTF_S32:
		return (union ctf_value){ .s = *(const int32_t *) member };
	case CTF_U64:
	case CTF_S64:
	case CTF_ADDRESS:
		return (union ctf_value){ .u = *(const uint64_t *) member };
	case CTF_DOUBLE:
		return (union ctf_value){ .real = *(const double *) member };
	case CTF_STRING:
	case CTF_TEXT:
		return (union ctf_value){ .text = *(const char *const *) member };
	case CTF_WORDS:
	case CTF_SIGNED_WORDS:
		return (union ctf_value){ .words = words->at, .count = words->count };
	case CTF_IDS:
		return (union ctf_value){ .ids = ids->at, .count = ids->count };
	}
	return (union ctf_value){ 0 };
}

void ctf_class_values(const struct ctf_class *class, const void *fields,
		      union ctf_value values[CTF_MAX_FIELDS])
{
	for (const struct ctf_member *member = class->members; member->field.name; member++)
		*values++ = value_of(member->field.type, (const char *) fields + member->offset);
}
