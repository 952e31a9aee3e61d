/* SPDX-License-Identifier: MIT */
/* Tasks that share a thread's memory and its TLS, and so reach its record. */
#pragma once

#include "lib/preload/threads/thread.h"

/* Who is running on CARRIER's TLS: itself, its vfork child, or NULL for one that gets no record. */
struct thread *vfork_resolve(struct thread *carrier);
/* The vfork child is about to exec or exit. Call when shielded. */
void vfork_flush_guest(struct thread *guest);
