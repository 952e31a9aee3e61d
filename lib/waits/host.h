/* SPDX-License-Identifier: MIT */
/* The main library, as this one sees it. */
#pragma once

#include "lib/preload/state/extension.h"

static const struct extension_services *const host = &threadline_private_2;
