/* SPDX-License-Identifier: MIT */
/*
 * The spool: the shared memory through which, under `record`, events reach the collector. Library
 * and collector are of one release, and a spool is never stored.
 *
 * It is one sparse memory file, sealed against shrinking, and cut into equal extents. The first has
 * the bell and the control block. A process claims others, and maps only those for writing:
 *
 *   its first extent:   struct spool_header | the queue of messages | slots
 *   any further ones:   slots
 *
 * A slot has one thread's batch while that is being filled. Full batches and all other events go
 * through the queue, in order. Neither side trusts what the other can write.
 */
#pragma once

#include "lib/format/batch.h"
#include "lib/format/message.h"
#include "lib/format/tally.h"

#define SPOOL_VERSION 2
#define SPOOL_MAGIC (0x746c7300u | SPOOL_VERSION)
/* It holds the path of the collector's socket. */
#define SPOOL_VARIABLE "THREADLINE_SPOOL"

#define SPOOL_EXTENT_SIZE ((size_t) 2 << 20)
#define SPOOL_EXTENTS_MAX 32768
/* The largest page size, so that each part can be mapped alone. */
#define SPOOL_ALIGNMENT ((size_t) 64 << 10)

/* A busy thread fills it in some 5 ms. Only the pages that were used take memory. */
#define SPOOL_QUEUE_SIZE ((uint32_t) 1 << 20)
#define SPOOL_QUEUE_OFFSET 256
#define SPOOL_BATCH_SIZE_MAX (16 << 10)
#define SPOOL_MESSAGE_MAX (SPOOL_BATCH_SIZE_MAX + 256)
#define SPOOL_SLOT_SIZE ((size_t) 20 << 10)
#define SPOOL_FIRST_SLOT_OFFSET (SPOOL_QUEUE_SIZE + 4096)
/* In a process that mutes functions, each slot is followed by its thread's tallies. */
#define SPOOL_LIGHT_SLOT_SIZE (SPOOL_SLOT_SIZE + TALLIES_MAX * sizeof(struct tally))

/* A thread stops waiting for the collector once its heart has not beaten for this long. */
#define SPOOL_PATIENCE_MS 5000
#define SPOOL_HEARTBEAT_MS 100
/* A thread begins a new batch after this long, so the collector need take only idle threads'. */
#define SPOOL_BATCH_LIFE_MS 50

/* The collector's answer to a new program image. The spool's descriptor comes with it. */
struct spool_welcome {
	uint32_t magic;
	int32_t pid; /* of the caller, as the collector sees it */
	uint64_t now_ns;
};

/*
 * A futex at offset 0, which every process may write. It only saves the collector from polling
 * quickly, so any value but these two counts as rung.
 */
enum spool_bell {
	BELL_QUIET,
	BELL_SLEEPING,
	BELL_RUNG,
};

enum spool_claim_state {
	CLAIM_FREE,
	CLAIM_TAKEN, /* by a process, which is still filling it in */
	CLAIM_READY,
	CLAIM_REFUSED, /* by the collector: the process need send no more */
};

/* Who has an extent. Only the collector frees it, once the process is gone. */
struct spool_claim {
	uint32_t state;
	uint32_t first;   /* the process's first extent, which may be this one */
	uint32_t ordinal; /* among that process's extents */

	/* The rest is only of a first extent. */
	int32_t own_pid; /* as the process sees itself */
	/* As the collector sees them. Where the process cannot know its own, the collector does. */
	int32_t pid, parent_pid;
	uint32_t foreign; /* it is in another pid namespace than the collector */
};

/* At SPOOL_ALIGNMENT. A process makes it writable only for the moment of a claim. */
struct spool_control {
	uint32_t extent_count;
	uint32_t lossy;  /* a batch that finds no room is dropped at once */
	uint32_t closed; /* the recording is over */
	uint32_t heartbeat;
	uint32_t extents_used; /* no extent from this one on has ever been claimed */
	uint32_t failed_claims;
	struct spool_claim claims[SPOOL_EXTENTS_MAX];
};

/* What a threadline:fault will say. A handler writes it here, as it must not wait for the queue. */
struct spool_fault {
	int32_t writer; /* the tid that has claimed a fatal one; or 0 */
	int32_t signal; /* written last; 0 if there is none */
	int32_t tid, code;
	uint64_t address, instruction, time;
};

struct spool_header {
	/* The process writes these. */
	uint32_t magic;
	uint32_t head;       /* counts the bytes of whole messages, and wraps */
	uint32_t waiting;    /* a thread sleeps on `tail` */
	uint32_t slots_used; /* no slot from this one on has ever been used */
	uint32_t takes_back; /* under a duration filter: a batch's last entries may yet vanish */
	uint32_t counts_ns;  /* ticks are nanoseconds of the trace's clock */
	uint32_t is_light;   /* its slots have tallies */
	uint32_t tallies_used;
	struct spool_fault fault;

	/* The process adds to these, and whoever reports them takes them away. */
	uint64_t dropped_calls; /* that are in no batch */
	uint64_t dropped_events;

	/* The collector writes this. */
	_Alignas(64) uint32_t tail;
};

/* Enough for a threadline:wait_pending with all its frames and holders. */
#define SPOOL_WAIT_SIZE 768

/*
 * The two `changes` are sequence locks: odd while what follows them is being changed. The records
 * of a batch are outside that rule, as they are only appended, and end with a zero unit.
 */
struct spool_slot {
	uint32_t changes;
	int32_t tid;         /* 0 while the slot is free */
	uint32_t open;       /* it has a batch */
	uint64_t start_time; /* of the thread, which tells it from another with its tid */
	uint64_t earlier_calls;

	uint64_t end_time;       /* when the thread began to exit; or 0 */
	uint32_t sent;           /* bytes of the batch's records that went into the queue */
	uint32_t deferred_calls; /* of a signal handler, that are in no batch yet */
	/*
	 * The collector writes it: spool_taken() of `changes` and the length that it has emitted. A
	 * sequence number would not do, as the slot may be another thread's by then.
	 */
	uint64_t taken;

	struct spool_wait {
		uint32_t changes;
		uint32_t size; /* of the message; 0 unless the thread waits */
		uint64_t message[SPOOL_WAIT_SIZE / sizeof(uint64_t)];
	} wait;

	struct batch_header batch; /* under the first `changes`; the records follow */
};

_Static_assert(sizeof(struct spool_header) <= SPOOL_QUEUE_OFFSET, "the queue follows the header");
_Static_assert(sizeof(struct spool_slot) + SPOOL_BATCH_SIZE_MAX <= SPOOL_SLOT_SIZE, "a batch fits");
_Static_assert(SPOOL_ALIGNMENT + sizeof(struct spool_control) <= SPOOL_EXTENT_SIZE, "it fits");

static inline uint8_t *spool_records(struct spool_slot *slot)
{
	return (uint8_t *) (slot + 1);
}

static inline struct tally *spool_tallies(struct spool_slot *slot)
{
	return (struct tally *) ((uint8_t *) slot + SPOOL_SLOT_SIZE);
}

static inline uint64_t spool_taken(uint64_t sequence, uint32_t length)
{
	return sequence << 16 | length;
}

static inline uint64_t spool_taken_sequence(uint64_t taken)
{
	return taken >> 16;
}

static inline struct ring spool_queue(struct spool_header *header)
{
	return (struct ring){ (uint8_t *) header + SPOOL_QUEUE_OFFSET, SPOOL_QUEUE_SIZE - 1 };
}

/* Which of its process's extents has the slot with this index, and where. */
static inline size_t spool_slot_place(uint32_t index, bool is_light, uint32_t *ordinal)
{
	size_t size = is_light ? SPOOL_LIGHT_SLOT_SIZE : SPOOL_SLOT_SIZE;
	size_t in_first = (SPOOL_EXTENT_SIZE - SPOOL_FIRST_SLOT_OFFSET) / size;
	size_t in_further = SPOOL_EXTENT_SIZE / size;

	if (index < in_first) {
		*ordinal = 0;
		return SPOOL_FIRST_SLOT_OFFSET + index * size;
	}
	*ordinal = (uint32_t) (1 + (index - in_first) / in_further);
	return (index - in_first) % in_further * size;
}

/* The writer's side of a sequence lock. The fence keeps the data's stores after the count's. */
static inline void spool_begin_change(uint32_t *changes)
{
	__atomic_store_n(changes, *changes | 1, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void spool_end_change(uint32_t *changes)
{
	__atomic_store_n(changes, (*changes | 1) + 1, __ATOMIC_RELEASE);
}
