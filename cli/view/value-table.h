/* SPDX-License-Identifier: MIT */
/* The page's table of arguments and results. */
#pragma once

#include "cli/view/digest.h"
#include "cli/view/pack.h"

void value_table_pack(struct pack *pack, const struct digest *digest);
