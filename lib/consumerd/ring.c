/* SPDX-License-Identifier: MIT */
/* The traced program could write to all of this memory, so no offset in it is trusted. */
#include "lib/consumerd/ring.h"

#include <string.h>

#define WORD sizeof(unsigned long)
/* In overwrite mode, the upper half of a sub-buffer's id holds other things. */
#define ID_MASK ((1UL << (4 * WORD)) - 1)
#define MODE_OVERWRITE 0

/*
 * Two words that the description leaves out, by their distance before one that it has: the count
 * of all committed bytes, and the size of a closed sub-buffer without its padding.
 */
#define COMMITTED_BEFORE_CONSECUTIVE WORD
#define DATA_SIZE_BEFORE_DATA_OFFSET (2 * WORD)

static const uint8_t ring_magic[16] = "\x17\x7b\xf1\x77\xbf\x17\x7b\xf1"
				      "\x77\xbf\x17\x7b\xf1\x77\xbf\x17";

/* Version 0.0 of LTTng's crash ABI. */
struct __attribute__((packed)) ring_description {
	uint8_t magic[sizeof(ring_magic)];
	uint64_t mapping_size;
	uint16_t byte_order, major, minor;
	uint8_t word_size, tracer;
	/* Offsets in the mapping; or, after an array, in each of its elements. */
	uint32_t produced, consumed;
	uint32_t counters, counter_consecutive;
	uint32_t slots, slot_id;
	uint32_t pages, page_offset;
	uint32_t data_offset; /* in what a page_offset points at */
	uint32_t content_size, packet_size;
	uint8_t field_sizes[8];
	uint32_t counter_stride, slot_stride, page_stride;
	uint64_t buffer_size, subbuffer_size, subbuffer_count;
	uint32_t mode;
};

static bool holds(const struct ring *ring, size_t offset, size_t size)
{
	return offset <= ring->size && size <= ring->size - offset;
}

static bool read_word(const struct ring *ring, size_t offset, unsigned long *word)
{
	if (!holds(ring, offset, WORD))
		return false;
	memcpy(word, ring->memory + offset, WORD);
	return true;
}

bool ring_init(struct ring *ring, const void *memory, size_t size)
{
	const struct ring_description *told = memory;

	if (size < sizeof(*told) || memcmp(told->magic, ring_magic, sizeof(ring_magic)) != 0 ||
	    told->major != 0 || told->minor != 0 || told->word_size != WORD)
		return false;
	*ring = (struct ring){ .memory = memory,
			       .size = size,
			       .description = told,
			       .overwrites = told->mode == MODE_OVERWRITE,
			       .subbuffer_size = told->subbuffer_size };
	return ring->subbuffer_size > 0 && ring->subbuffer_size <= size &&
	       read_word(ring, told->consumed, &ring->consumed) &&
	       read_word(ring, told->produced, &ring->produced) &&
	       ring->produced - ring->consumed <= size;
}

static bool find_data(const struct ring *ring, size_t index, unsigned long *data,
		      unsigned long *data_size)
{
	const struct ring_description *told = ring->description;
	unsigned long id, page;

	return read_word(ring, told->slots + index * told->slot_stride + told->slot_id, &id) &&
	       read_word(ring, told->pages + (id & ID_MASK) * told->page_stride + told->page_offset,
			 &page) &&
	       read_word(ring, page + told->data_offset, data) &&
	       read_word(ring, page + told->data_offset - DATA_SIZE_BEFORE_DATA_OFFSET,
			 data_size) &&
	       holds(ring, *data, ring->subbuffer_size);
}

bool ring_subbuffer(const struct ring *ring, unsigned long position, struct subbuffer *subbuffer)
{
	const struct ring_description *told = ring->description;
	unsigned long size = ring->subbuffer_size, count = told->subbuffer_count;
	unsigned long data, data_size, consecutive, committed;

	if (count == 0)
		return false;

	size_t index = position / size % count;
	size_t counter = told->counters + index * told->counter_stride + told->counter_consecutive;
	/* A sub-buffer's counters go on from lap to lap. */
	unsigned long earlier_laps = position / size / count * size;

	if (!find_data(ring, index, &data, &data_size) || data_size > size ||
	    !read_word(ring, counter, &consecutive) ||
	    !read_word(ring, counter - COMMITTED_BEFORE_CONSECUTIVE, &committed))
		return false;
	committed -= earlier_laps;
	consecutive = consecutive - earlier_laps <= size ? consecutive - earlier_laps : 0;
	*subbuffer = (struct subbuffer){
		.data = ring->memory + data,
		.whole = committed == size ? data_size : consecutive,
		.finished = consecutive == size,
		/* Whoever closes a sub-buffer commits its padding. */
		.stranded = committed != size && committed != consecutive &&
			    committed != consecutive + (size - data_size),
	};
	return true;
}
