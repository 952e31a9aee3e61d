// SPDX-License-Identifier: MIT
/* Patches each module that --patch or --libcalls selects, before any of its code has run. */
#pragma once

#include "lib/preload/base/base.h"

/* Works before the library is initialised. */
bool patch_is_wanted(void);
/* Call it when shielded, from a library's start code: the loader's lock is then held. */
void patch_new_modules(void);
