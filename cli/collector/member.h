/* SPDX-License-Identifier: MIT */
/* One program image that writes to the spool, as far as the collector knows it. */
#pragma once

#include "cli/collector/queue.h"

/* One of its threads, or a vfork child that runs on its memory. */
struct task {
	int32_t own_pid, own_tid; /* as it sees itself */
	int32_t pid, tid;
	uint64_t start_time;
	char name[THREAD_NAME_SIZE];
	bool renamed; /* the kernel had another name for it at the last look */
	struct message_header *start, *end; /* facts; the second is NULL while it runs */

	/* An ended task is kept while one that it created is. */
	struct task *creator;
	uint32_t references, generation;

	uint64_t emitted;      /* spool_taken() of its latest batch that has been emitted; or 0 */
	uint32_t wait_changes; /* of its wait that was emitted last */
	uint64_t tallied;      /* the sum of its tallies that were emitted last */
	uint64_t seen_ns;      /* when it was last known to have a slot */
};

struct mapped_extent {
	uint32_t index;
	uint8_t *memory; /* NULL if the claim has not been seen yet */
};

struct member {
	uint32_t index; /* of its first extent */
	int32_t own_pid, pid, parent_pid;
	bool foreign, flight, light;
	uint32_t tallies_used; /* as of tallies_look() */
	bool has_spoken, finished;
	bool refused; /* its spool is damaged, and is no longer read */
	struct queue queue;
	GArray *extents; /* of struct mapped_extent, by ordinal */

	GHashTable *tasks;    /* those that run, by their own tid */
	uint32_t guest_count; /* the vfork children among them */
	GHashTable *ancestry; /* a set of those, and of the ended ones that are kept */
	GPtrArray *facts;     /* of the process and its filters, and at its end of its stacks */
	struct message_header *title; /* a fact: what `ps` showed at the last look; or NULL */
	GHashTable *modules;          /* facts, by start address */

	/* The library's word that it is about to end. Its exit goes out after its last calls. */
	bool exiting, execing;
	struct process_exit_fields exit; /* once it is finished, `end_time` is always set */
};

struct member *member_create(uint32_t index, uint8_t *memory, const struct spool_claim *claim,
			     bool flight);
/* Its extents are the caller's to release first. */
void member_destroy(struct member *member);

/* NULL past its last slot, and once it is refused. */
struct spool_slot *member_slot(const struct member *member, uint32_t index);

/*
 * Notes what an event of the process says, gives it the collector's ids, and emits it. False if no
 * library could have sent it. PARENT is the member with parent_pid, or NULL.
 */
bool member_pass_on(struct member *member, const struct member *parent, enum event_id id,
		    union event_fields *fields);
/* Emits that a task has ended, and forgets it. */
void member_end_task(struct member *member, struct task *task, struct thread_end_fields fields);
/* Forgets a vfork child, which has exited or runs another program. */
void member_drop_task(struct member *member, struct task *task);
/* Gives a wait the collector's ids. HOLDERS is room for WAIT_HOLDERS_MAX. */
void member_translate_wait(const struct member *member, struct wait_pending_fields *fields,
			   int32_t *holders);
/* Of an image that is gone: emits what its handler of fatal signals has noted, if anything. */
void member_report_fault(struct member *member, uint64_t now_ns);
/* Emits that calls or events are missing, if any are. */
void member_report_loss(const struct member *member, uint64_t calls, uint64_t events,
			const char *cause);

/* Appends copies of its facts, as the events of a state dump. */
void member_describe(const struct member *member, GPtrArray *facts);
