/* SPDX-License-Identifier: MIT */
/* A digest and its model as the page's packed tables, which page/tables.js describes. */
#pragma once

#include "cli/model/selection.h"
#include "cli/view/digest.h"

GBytes *tables_pack(struct digest *digest, const struct model *model,
		    const struct selection *selection, const char *title);
