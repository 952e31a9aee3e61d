/* SPDX-License-Identifier: MIT */
/* Matches a schema's fields to a trace's by name, once, and then copies them for each event. */
#include "cli/read/decoder/filler.h"

#include "cli/read/decoder/slots.h"

struct copy {
	enum ctf_type type;
	int position;
	void *member;
	GArray *ids; /* for CTF_IDS, whose elements arrive as 64-bit words */
};

struct filler {
	void *structure;
	unsigned int count;
	struct copy copies[CTF_MAX_FIELDS];
};

struct filler *filler_create(const struct event_class *recorded, const struct ctf_class *wanted)
{
	struct filler *filler = g_new0(struct filler, 1);

	/* No member is larger than this type. */
	filler->structure = g_new0(struct words, CTF_MAX_FIELDS);
	for (const struct ctf_member *member = wanted->members; member->field.name; member++)
		filler->copies[filler->count++] = (struct copy){
			.type = member->field.type,
			.position = event_class_find(recorded, member->field.name,
						     recorded->field_count),
			.member = (char *) filler->structure + member->offset,
			.ids = member->field.type == CTF_IDS
				       ? g_array_new(FALSE, FALSE, sizeof(int32_t))
				       : NULL,
		};
	return filler;
}

void filler_destroy(struct filler *filler)
{
	for (unsigned int i = 0; i < filler->count; i++)
		g_clear_pointer(&filler->copies[i].ids, g_array_unref);
	g_free(filler->structure);
	g_free(filler);
}

static struct words words_of(const struct event *event, int position)
{
	size_t count;
	const uint64_t *words = words_at(event, position, &count);

	return (struct words){ words, count };
}

static struct ids narrow(struct words words, GArray *ids)
{
	g_array_set_size(ids, words.count);
	for (uint32_t i = 0; i < words.count; i++)
		g_array_index(ids, int32_t, i) = (int32_t) words.at[i];
	return (struct ids){ (const int32_t *) ids->data, words.count };
}

static inline void copy_field(const struct copy *copy, const struct event *event)
{
	int position = copy->position;
	uint64_t bits;

	switch (copy->type) {
	case CTF_U8:
		*(uint8_t *) copy->member = integer_at(event, position, 0);
		break;
	case CTF_U32:
	case CTF_S32:
	case CTF_SHORT_ADDRESS:
		*(uint32_t *) copy->member = integer_at(event, position, 0);
		break;
	case CTF_U64:
	case CTF_S64:
	case CTF_ADDRESS:
		*(uint64_t *) copy->member = integer_at(event, position, 0);
		break;
	case CTF_DOUBLE:
		bits = has_type(event, position, WIRE_REAL) ? event->slots[position] : 0;
		memcpy(copy->member, &bits, sizeof(bits));
		break;
	case CTF_STRING:
	case CTF_TEXT:
		*(const char **) copy->member = string_at(event, position, "");
		break;
	case CTF_WORDS:
	case CTF_SIGNED_WORDS:
		*(struct words *) copy->member = words_of(event, position);
		break;
	case CTF_IDS:
		*(struct ids *) copy->member = narrow(words_of(event, position), copy->ids);
		break;
	}
}

const void *filler_fill(struct filler *filler, const struct event *event)
{
	for (unsigned int i = 0; i < filler->count; i++)
		copy_field(&filler->copies[i], event);
	return filler->structure;
}
