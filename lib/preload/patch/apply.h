// SPDX-License-Identifier: MIT
/* Carries out the plan for one module. */
#pragma once

#include "lib/format/patch.h"
#include "lib/preload/elf/elf.h"

/*
 * Returns NULL, or why the module is as it was. AREA is then the memory that the module needs for
 * as long as it is loaded. No thread may run the module's code meanwhile.
 */
const char *patch_apply(const struct elf_object *object, const struct plan_header *plan,
			struct range *area);
/* Whether the object's code has the bytes that EDIT is to replace. */
bool patch_finds_original(const struct elf_object *object, const struct plan_edit *edit);
