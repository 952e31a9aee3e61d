/* SPDX-License-Identifier: MIT */
/* Writes prototypes as the block of lib/format/signature.h. */
#pragma once

#include "cli/signatures/prototype.h"

struct signature_block {
	GByteArray *bytes;        /* a multiple of 8 long */
	GHashTable *enumerations; /* where each that was written lies */
};

void signature_block_init(struct signature_block *block);
void signature_block_deinit(struct signature_block *block);
/* Returns its offset, which is never 0. Arguments beyond CAPTURED_MAX become one unknown. */
uint32_t signature_block_add(struct signature_block *block, const struct prototype *prototype);
