/* SPDX-License-Identifier: MIT */
/* Free lists by power of two, over chunks from mmap. */
#include "lib/preload/base/pool.h"

#include <sys/mman.h>

#define SMALLEST_SHIFT 6              /* a cache line, so that no two threads' blocks share one */
#define LARGEST_SHIFT 16              /* larger blocks go back to the kernel when they are freed */
#define CHUNK_SIZE ((size_t) 1 << 20) /* below a huge page, so only what is used is resident */

struct free_block {
	struct free_block *next;
};

struct lock pool_lock = { .rank = RANK_POOL };
static struct free_block *free_lists[LARGEST_SHIFT + 1];
static char *chunk;
static size_t chunk_left;

void *pages_alloc(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	/* Neighbouring mappings merge, and a huge page would make all of them resident. */
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

void pages_free(void *pages, size_t size)
{
	munmap(pages, size);
}

static unsigned int size_shift(size_t size)
{
	unsigned int shift = SMALLEST_SHIFT;

	while (((size_t) 1 << shift) < size)
		shift++;
	return shift;
}

static void *carve(size_t size)
{
	if (chunk_left < size) {
		chunk = pages_alloc(CHUNK_SIZE);
		chunk_left = chunk ? CHUNK_SIZE : 0;
		if (!chunk)
			return NULL;
	}
	chunk_left -= size;
	return chunk + chunk_left;
}

void *pool_alloc(size_t size)
{
	unsigned int shift = size_shift(size);

	if (shift > LARGEST_SHIFT)
		return pages_alloc(size);
	lock_acquire(&pool_lock);

	struct free_block *block = free_lists[shift];

	if (block)
		free_lists[shift] = block->next;
	else
		block = carve((size_t) 1 << shift);
	lock_release(&pool_lock);
	return block;
}

void pool_free(void *block, size_t size)
{
	unsigned int shift = size_shift(size);
	struct free_block *freed = block;

	if (!block)
		return;
	if (shift > LARGEST_SHIFT) {
		pages_free(block, size);
		return;
	}
	lock_acquire(&pool_lock);
	freed->next = free_lists[shift];
	free_lists[shift] = freed;
	lock_release(&pool_lock);
}
