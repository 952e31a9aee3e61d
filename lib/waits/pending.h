/* SPDX-License-Identifier: MIT */
/* Waits that have not ended. */
#pragma once

#include "lib/preload/state/extension.h"
#include "lib/waits/table.h"

/* All of it is shielded. */

void pending_report(enum extension_report what);

/* For a collector. These three need the bucket's lock, and do nothing for a waiter with no board.
 */
void pending_post(struct waiter *waiter, bool holders_known);
void pending_post_all(struct object *object, bool holders_known);
void pending_withdraw(struct waiter *waiter);
/* The caller is about to block, with whatever locks it holds. It holds no bucket's lock. */
void pending_review_holders(void);
/* Adds the threads that hold what it waits for now. With the bucket's lock. */
void pending_find_holders(const struct waiter *waiter, struct holders *holders);
