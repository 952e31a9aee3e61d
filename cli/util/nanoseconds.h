/* SPDX-License-Identifier: MIT */
/* Other units of time, in the one that the command counts in. */
#pragma once

#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
