/* SPDX-License-Identifier: MIT */
/* The entries and returns of patched calls. */
#pragma once

/* Call it before any code is patched. */
void patched_init(void);
