/* SPDX-License-Identifier: MIT */
/* The probes of the direct encoding. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#define LTTNG_UST_TP_IP_PARAM func_addr
#include "tp/cyg-profile.h"

void cyg_profile_provider_withhold(void)
{
	/* Its constructor registers it only if this count is 0. */
	lttng_ust__probe_register_refcount___lttng_ust_cyg_profile++;
}
