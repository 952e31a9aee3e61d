/* SPDX-License-Identifier: MIT */
/*
 * libbabeltrace2 reads each stream through a mapped window of 8 MiB, whose pages stay resident
 * once they are read. Dropping them now and then keeps memory from following the number of CPUs.
 */
#pragma once

#include <stddef.h>

/* Call it for about that many bytes of the trace. */
void windows_note_progress(size_t bytes);
