/* SPDX-License-Identifier: MIT */
/*
 * The spool: under `record`, each process image maps a file of equal slots, so that the recorder
 * finds what a dead process could not send. Library and recorder are of one release, and the
 * files are never stored.
 */
#pragma once

#include "lib/format/batch.h"
#include "lib/format/facts.h"

#define SPOOL_MAGIC (0x746c7300u | THREADLINE_FORMAT_VERSION)

enum spool_kind {
	SPOOL_FREE,
	SPOOL_PROCESS, /* always the first slot */
	SPOOL_MODULE,
	SPOOL_THREAD,
};

struct spool_slot {
	uint32_t magic;
	uint32_t size; /* of every slot in the file */
	uint32_t kind; /* written last, once the facts are whole */
	/* Of a thread: it is in a direct tracepoint. Of a process: how many are in the others. */
	uint32_t in_tracepoint;
	uint32_t in_file;   /* else the recorder cannot see it */
	uint32_t unspooled; /* of a process: some of its calls may be in such slots */
	uint32_t batch_open;
	uint32_t batch_sent; /* bytes of its records that LTTng has */
	uint64_t sent_time;  /* no batch of its thread that LTTng has is later */
	uint64_t time;       /* when its module was loaded, or its thread began to exit; else 0 */
	uint64_t dropped;    /* calls known to be in no batch and in no threadline:dropped event */
	union {
		struct process_facts process;
		struct module_facts module;
		struct thread_facts thread;
	};
	struct spool_slot *next_free; /* means nothing outside the process */
	/* A thread's current batch; the records fill the rest of the slot. */
	struct batch_header batch;
};

static inline uint8_t *spool_records(struct spool_slot *slot)
{
	return (uint8_t *) (slot + 1);
}
