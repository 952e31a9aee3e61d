/* SPDX-License-Identifier: MIT */
/* Waits that have not ended. */
#pragma once

#include "lib/preload/state/extension.h"

/* Shielded. */
void pending_report(enum extension_report what);
