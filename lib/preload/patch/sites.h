// SPDX-License-Identifier: MIT
/*
 * The memory that a patched module jumps to:
 *
 *     the thunk's address | each struct site | their symbols | their code | under --light, a word
 * for each
 */
#pragma once

#include "lib/format/patch.h"
#include "lib/preload/elf/file.h"
#include "lib/preload/patch/thunks.h"

/* Offsets. The last two are multiples of a page. */
struct site_layout {
	size_t code, tallies, size;
};

struct site_layout sites_measure(const struct plan_header *plan);
void sites_write(const struct plan_header *plan, uintptr_t bias, struct site_layout layout,
		 uint8_t *base);
/* Where the code of a site begins, once it is written. */
uintptr_t sites_entry(const uint8_t *base, uint32_t index);
/* Visits the sites whose calls are traced. */
void sites_walk(const uint8_t *base, bool signed_only, symbol_visitor *visit, void *data);
/* Whether the thread has a shadow stack of the processor's, which checks every return. */
bool sites_would_be_refused(void);
