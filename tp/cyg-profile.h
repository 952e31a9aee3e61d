/* SPDX-License-Identifier: MIT */
/* The direct encoding. Names, fields, log level and signature are those that viewers expect. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER lttng_ust_cyg_profile

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tp/cyg-profile.h"

#if !defined(TP_CYG_PROFILE_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TP_CYG_PROFILE_H

#include "tp/tracepoint.h"

#ifndef LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ
/* Before the constructors: keeps this provider from registering. */
void cyg_profile_provider_withhold(void);
#endif

/* clang-format off */
#define CYG_PROFILE_EVENT(name)								\
	LTTNG_UST_TRACEPOINT_EVENT(lttng_ust_cyg_profile, name,				\
		LTTNG_UST_TP_ARGS(void *, func_addr, void *, call_site),		\
		LTTNG_UST_TP_FIELDS(							\
			lttng_ust_field_integer_hex(unsigned long, addr,		\
						    (unsigned long) func_addr)		\
			lttng_ust_field_integer_hex(unsigned long, call_site,		\
						    (unsigned long) call_site)))	\
	LTTNG_UST_TRACEPOINT_LOGLEVEL(lttng_ust_cyg_profile, name,			\
				      LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_FUNCTION)

CYG_PROFILE_EVENT(func_entry)
CYG_PROFILE_EVENT(func_exit)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
