/* SPDX-License-Identifier: MIT */
/* A memory file takes no room in /dev/shm, and its seals keep any process from truncating it. */
#include "cli/collector/arena.h"

#include "cli/util/nanoseconds.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The limit on the size of files applies to this one too. */
static uint32_t affordable_extents(void)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_FSIZE, &limit);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	return MIN(limit.rlim_max / SPOOL_EXTENT_SIZE, SPOOL_EXTENTS_MAX);
}

bool arena_init(struct arena *arena, bool lossy, GError **error)
{
	*arena = (struct arena){ .fd = memfd_create("threadline-spool",
						    MFD_CLOEXEC | MFD_ALLOW_SEALING),
				 .extent_count = MAX(affordable_extents(), 2) };
	if (arena->fd < 0 ||
	    ftruncate(arena->fd, (off_t) (arena->extent_count * SPOOL_EXTENT_SIZE)) != 0 ||
	    fcntl(arena->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
		return fail_errno(error, "cannot create the spool");

	uint8_t *first = arena_map(arena, 0);

	if (!first)
		return fail_errno(error, "cannot map the spool");
	arena->bell = (uint32_t *) first;
	arena->control = (struct spool_control *) (first + SPOOL_ALIGNMENT);
	arena->control->extent_count = arena->extent_count;
	arena->control->lossy = lossy;
	return true;
}

uint8_t *arena_map(const struct arena *arena, uint32_t index)
{
	uint8_t *memory = mmap(NULL, SPOOL_EXTENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			       arena->fd, (off_t) (index * SPOOL_EXTENT_SIZE));

	return memory == MAP_FAILED ? NULL : memory;
}

void arena_release(const struct arena *arena, uint32_t index, uint8_t *memory)
{
	munmap(memory, SPOOL_EXTENT_SIZE);

	bool cleared = fallocate(arena->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				 (off_t) (index * SPOOL_EXTENT_SIZE), SPOOL_EXTENT_SIZE) == 0;

	SHARED_STORE(arena->control->claims[index].state, cleared ? CLAIM_FREE : CLAIM_REFUSED);
}

void arena_wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL);
}

void arena_ring(const struct arena *arena)
{
	SHARED_STORE(*arena->bell, BELL_RUNG);
	arena_wake(arena->bell);
}

void arena_sleep(const struct arena *arena, int limit_ms)
{
	const struct timespec limit = { limit_ms / 1000, limit_ms % 1000 * NS_PER_MS };
	uint32_t quiet = BELL_QUIET;

	if (__atomic_compare_exchange_n(arena->bell, &quiet, BELL_SLEEPING, false, __ATOMIC_SEQ_CST,
					__ATOMIC_SEQ_CST))
		syscall(SYS_futex, arena->bell, FUTEX_WAIT, BELL_SLEEPING, &limit);
	/* An exchange, so that what was queued before the bell last rang is seen after this. */
	__atomic_exchange_n(arena->bell, BELL_QUIET, __ATOMIC_SEQ_CST);
}

void arena_beat(const struct arena *arena)
{
	__atomic_fetch_add(&arena->control->heartbeat, 1, __ATOMIC_RELAXED);
}

void arena_close(const struct arena *arena)
{
	SHARED_STORE(arena->control->closed, true);
}
