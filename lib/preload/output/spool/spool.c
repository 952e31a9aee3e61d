/* SPDX-License-Identifier: MIT */
/* The process's own part of the spool: its queue and its slots. */
#include "lib/preload/output/spool/spool.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/output/spool/extents.h"
#include "lib/preload/state/process.h"

#include <sys/mman.h>
#include <unistd.h>

/* Below this much, the collector finds the messages in its own time, and nobody is woken. */
#define RING_THRESHOLD (SPOOL_QUEUE_SIZE / 4)
/* Batches that may be dropped leave this much for the events that name threads and functions. */
#define FACTS_RESERVE (SPOOL_QUEUE_SIZE / 8)

/* The program can write to the spool by mistake, so every list and position is kept outside it. */
struct node {
	struct node *next;
	void *memory;
};

struct lock spool_lock = { .rank = RANK_SPOOL };
static struct lock queue_lock = { .rank = RANK_OUTPUT };

static struct spool_header *header; /* NULL if the process has no extent */
static uint32_t first_extent;
static int32_t claimant; /* the pid in that extent's claim */
static bool is_foreign;
static uint32_t head;
static struct node *extents, *free_slots; /* the newest first */
static uint32_t extent_count, slots_used;

static bool push(struct node **list, void *memory)
{
	struct node *node = pool_alloc(sizeof(*node));

	if (node) {
		*node = (struct node){ *list, memory };
		*list = node;
	}
	return node;
}

static void *pop(struct node **list)
{
	struct node *node = *list;
	void *memory = node->memory;

	*list = node->next;
	pool_free(node, sizeof(*node));
	return memory;
}

/* PID is 0 if the process does not know what the collector calls it. */
static bool claim_first_extent(int32_t pid, int32_t parent_pid)
{
	struct extent extent = extents_claim();

	if (!extent.memory)
		return false;
	push(&extents, extent.memory);
	header = (struct spool_header *) extent.memory;
	header->magic = SPOOL_MAGIC;
	header->takes_back = config.min_duration_ns != 0;
	header->is_light = config.light;
	header->counts_ns = !clock_has_counter;
	first_extent = extent.index;
	claimant = getpid();
	extent_count = 1;
	process_count_dropped_in(&header->dropped_calls);
	extents_publish(extent, (struct spool_claim){ .first = extent.index,
						      .own_pid = claimant,
						      .pid = pid,
						      .parent_pid = parent_pid,
						      .foreign = is_foreign });
	return true;
}

bool spool_join(const char *path)
{
	int32_t pid = extents_connect(path);

	is_foreign = pid != getpid();
	return pid && claim_first_extent(pid, 0);
}

void spool_rejoin(const struct spool_slot *in_use, bool foreign)
{
	int32_t parent_pid = header ? LOAD(extents_control()->claims[first_extent].pid) : 0;

	lock_reset(&queue_lock);
	process_count_dropped_in(NULL);
	header = NULL;
	head = slots_used = 0;
	while (free_slots)
		pop(&free_slots);
	while (extents) {
		void *memory = pop(&extents);

		if (range_holds((struct range){ (uintptr_t) memory, SPOOL_EXTENT_SIZE },
				(uintptr_t) in_use))
			(void) !mmap(memory, SPOOL_EXTENT_SIZE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
		else
			munmap(memory, SPOOL_EXTENT_SIZE);
	}
	is_foreign |= foreign;
	claim_first_extent(is_foreign ? 0 : getpid(), parent_pid);
}

bool spool_is_open(void)
{
	if (!header || LOAD(extents_control()->closed))
		return false;

	const struct spool_claim *claim = &extents_control()->claims[first_extent];

	/*
	 * A vfork child can outlive its parent, whose extent then goes to another process. Pairs
	 * with that one's release of the state, in extents_publish().
	 */
	return LOAD_ACQUIRE(claim->state) == CLAIM_READY && LOAD(claim->own_pid) == claimant;
}

/* Until the queue holds at most this many bytes. False if it does not come to that. */
static bool await_backlog(uint32_t most, bool may_wait)
{
	/* Pairs with the collector's release of the tail, after it has copied the messages out. */
	for (uint32_t tail; head - (tail = LOAD_ACQUIRE(header->tail)) > most;) {
		if (!may_wait || !spool_is_open())
			return false;
		/* The collector stores the tail and then reads this; the futex reads the tail
		 * again. */
		__atomic_store_n(&header->waiting, true, __ATOMIC_SEQ_CST);

		bool may_retry = collector_await(&header->tail, tail);

		/* If the collector cleared this, it could do so just before we fall asleep. */
		STORE(header->waiting, false);
		if (!may_retry)
			return false;
	}
	return true;
}

/* The collector can look up what another pid namespace calls a task only while it is there. */
static bool names_new_task(enum event_id id)
{
	return id == EVENT_process_start || id == EVENT_thread_start || id == EVENT_process_spawn;
}

static bool enqueue(enum event_id id, void *fields)
{
	uint32_t size = (uint32_t) message_size(id, fields);
	bool may_wait = id != EVENT_calls || !extents_control()->lossy;

	ASSERT(size <= SPOOL_MESSAGE_MAX);
	if (!await_backlog(SPOOL_QUEUE_SIZE - size - (id == EVENT_calls ? FACTS_RESERVE : 0),
			   may_wait)) {
		/* The thread's next event tells how many calls a missing batch had. */
		FETCH_ADD(header->dropped_events, id != EVENT_calls);
		return false;
	}
	message_write(spool_queue(header), head, id, fields);
	head += size;
	/* Pairs with the collector's acquire of the head. A kill before this loses no message. */
	STORE_RELEASE(header->head, head);
	if (is_foreign && names_new_task(id))
		await_backlog(0, true);
	else if (head - LOAD(header->tail) >= RING_THRESHOLD || id == EVENT_slow_call)
		collector_ring();
	return true;
}

bool spool_emit(enum event_id id, void *fields)
{
	if (!spool_is_open())
		return false;
	lock_acquire(&queue_lock);
	*(uint64_t *) fields = clock_ns();

	bool queued = enqueue(id, fields);

	lock_release(&queue_lock);
	return queued;
}

struct spool_fault *spool_fault(void)
{
	return spool_is_open() && getpid() == claimant ? &header->fault : NULL;
}

static struct spool_slot *new_slot(void)
{
	uint32_t ordinal;
	size_t offset = spool_slot_place(slots_used, config.light, &ordinal);

	if (ordinal == extent_count) {
		struct extent extent = extents_claim();

		if (!extent.memory)
			return NULL;
		extents_publish(extent,
				(struct spool_claim){ .first = first_extent, .ordinal = ordinal });
		if (!push(&extents, extent.memory))
			return NULL;
		extent_count++;
	}
	STORE_RELEASE(header->slots_used, ++slots_used);
	return (struct spool_slot *) ((uint8_t *) extents->memory + offset);
}

struct spool_slot *spool_acquire_slot(void)
{
	if (!spool_is_open() || !extents)
		return NULL;
	lock_acquire(&spool_lock);

	struct spool_slot *slot = free_slots ? pop(&free_slots) : new_slot();

	lock_release(&spool_lock);
	return slot;
}

void spool_note_tallies(uint32_t used)
{
	uint32_t known = header ? LOAD(header->tallies_used) : used;

	while (known < used &&
	       !__atomic_compare_exchange_n(&header->tallies_used, &known, used, true,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
}

bool spool_release_slot(struct spool_slot *slot)
{
	bool is_ours = false;

	lock_acquire(&spool_lock);
	for (const struct node *extent = extents; extent && !is_ours; extent = extent->next)
		is_ours =
			range_holds((struct range){ (uintptr_t) extent->memory, SPOOL_EXTENT_SIZE },
				    (uintptr_t) slot);
	if (is_ours)
		push(&free_slots, slot);
	lock_release(&spool_lock);
	return is_ours;
}
