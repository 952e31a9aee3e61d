/* SPDX-License-Identifier: MIT */
/* Slots: in this process's spool file under `record`, else in private memory. All shielded. */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/base/sync.h"

extern struct lock spool_lock;

/* Starts this image's file, with no slots, and forgets any that came through fork. */
void spool_open(int32_t pid, uint64_t image_time);
/* Deletes the file, once it holds nothing that the trace lacks. */
void spool_discard(void);

/* Before an exec, leaves that to the next image; after one that failed, takes it back. */
void spool_hand_over(bool to_next_image);

/* A slot with cleared facts and of kind SPOOL_FREE; NULL if there is no memory. */
struct spool_slot *spool_acquire(void);
void spool_release(struct spool_slot *slot);

/* In a forked child, for slots that still are the parent's. */
void spool_unmap(struct spool_slot *slot);
/* Puts a cleared slot of this process at the same address, which a hook may still hold. */
void spool_take_over(struct spool_slot *slot);
