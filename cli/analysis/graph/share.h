/* SPDX-License-Identifier: MIT */
/* Sums up a graph's runs on all cores. */
#pragma once

#include "cli/model/share.h"

extern const struct share_ops graph_share_ops;
