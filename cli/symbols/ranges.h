/* SPDX-License-Identifier: MIT */
/* Where functions begin and end, which .eh_frame tells even of a stripped file. */
#pragma once

#include "cli/symbols/table.h"

#include <libelf.h>

/* Adds them as SYMBOL_UNNAMED. */
void ranges_add(struct table *table, Elf *elf);
