/* SPDX-License-Identifier: MIT */
/* Who holds a read-write lock for reading, which glibc does not record. */
#pragma once

#include "lib/format/waits.h"

/* Shielded. */
void rwlock_find_readers(const void *lock, struct holders *holders);
