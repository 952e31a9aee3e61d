/* SPDX-License-Identifier: MIT */
/* Who holds a read-write lock for reading, which glibc does not record. */
#pragma once

#include "lib/waits/facts.h"

/* Shielded. */
void rwlock_find_readers(const void *lock, struct holders *holders);
