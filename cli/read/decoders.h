/* SPDX-License-Identifier: MIT */
/* The list of all decoders. */
#pragma once

#include "cli/read/decoder/decoder.h"

/* In the order in which they are asked; ends with NULL. */
extern const struct decoder *const all_decoders[];
