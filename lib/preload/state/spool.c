/* SPDX-License-Identifier: MIT */
/* Slots that outlive the process. */
#include "lib/preload/state/spool.h"

#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/base/real.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct lock spool_lock = { .rank = RANK_SPOOL };
static char path[PATH_MAX], handed_over_path[PATH_MAX];
static size_t slot_size;
static off_t file_size;
static struct spool_slot *free_slots;

void spool_open(int32_t pid, uint64_t image_time)
{
	size_t page_size = (size_t) sysconf(_SC_PAGESIZE);

	while (free_slots) {
		struct spool_slot *slot = free_slots;

		/* The parent may have taken it since, so its link is no longer to be trusted. */
		free_slots = config.spool ? NULL : slot->next_free;
		spool_unmap(slot);
	}
	slot_size = (sizeof(struct spool_slot) + config.batch_size + page_size - 1) & -page_size;
	file_size = 0;
	if (!config.spool)
		return;
	snprintf(path, sizeof(path), "%s/%d-%" PRIu64, config.spool, pid, image_time);
	snprintf(handed_over_path, sizeof(handed_over_path), "%s/%d-replaced", config.spool, pid);
	unlink(handed_over_path);
}

void spool_hand_over(bool to_next_image)
{
	if (config.spool)
		rename(to_next_image ? path : handed_over_path,
		       to_next_image ? handed_over_path : path);
}

void spool_discard(void)
{
	if (config.spool)
		unlink(path);
}

/* Growing a file past this limit would raise SIGXFSZ in the program. */
static bool file_may_grow(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= file_size + slot_size;
}

/* The file is open only for a moment, so the program cannot close it or find it. */
static void *map_from_file(void *address, int fixed)
{
	void *memory = MAP_FAILED;
	int fd = config.spool && file_may_grow() ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
						 : -1;

	if (fd < 0)
		return MAP_FAILED;
	/* Reserve the pages now: on a full file system, touching them later would be a SIGBUS. */
	if (fallocate(fd, 0, file_size, (off_t) slot_size) == 0)
		memory = mmap(address, slot_size, PROT_READ | PROT_WRITE, MAP_SHARED | fixed, fd,
			      file_size);
	if (memory != MAP_FAILED)
		file_size += (off_t) slot_size;
	REAL(close)(fd);
	return memory;
}

static struct spool_slot *map_slot(void *address)
{
	int fixed = address ? MAP_FIXED : 0;
	struct spool_slot *slot = map_from_file(address, fixed);
	bool in_file = slot != MAP_FAILED;

	if (!in_file)
		slot = mmap(address, slot_size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | fixed, -1, 0);
	if (slot == MAP_FAILED)
		return NULL;
	slot->in_file = in_file;
	slot->magic = SPOOL_MAGIC;
	slot->size = (uint32_t) slot_size;
	return slot;
}

struct spool_slot *spool_acquire(void)
{
	lock_acquire(&spool_lock);

	struct spool_slot *slot = free_slots;

	if (slot)
		free_slots = slot->next_free;
	else
		slot = map_slot(NULL);
	lock_release(&spool_lock);
	if (slot)
		memset(&slot->thread, 0, offsetof(struct thread_facts, created_at));
	return slot;
}

void spool_release(struct spool_slot *slot)
{
	STORE(slot->kind, SPOOL_FREE);
	slot->in_tracepoint = false;
	slot->batch_open = false;
	slot->dropped = 0;
	slot->sent_time = slot->time = 0;
	slot->batch = (struct batch_header){ 0 };
	lock_acquire(&spool_lock);
	slot->next_free = free_slots;
	free_slots = slot;
	lock_release(&spool_lock);
}

void spool_unmap(struct spool_slot *slot)
{
	munmap(slot, slot_size);
}

void spool_take_over(struct spool_slot *slot)
{
	map_slot(slot);
}
