// SPDX-License-Identifier: MIT
/* The functions that an x86-64 module imports. A trace knows a call of one by its slot's address.
 */
#pragma once

#include <libelf.h>
#include <stdint.h>

/* NAME lasts as long as ELF. */
void imports_walk(Elf *elf, void (*visit)(uint64_t slot, const char *name, void *data), void *data);
