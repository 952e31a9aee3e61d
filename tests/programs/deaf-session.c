/* SPDX-License-Identifier: MIT */
/*
 * Preloaded into the command, it enables the event that ONLY names in place of those asked for,
 * so that a session starts with no error and then takes no calls.
 */
#include <dlfcn.h>
#include <lttng/lttng.h>
#include <stdio.h>
#include <stdlib.h>

int lttng_enable_event_with_exclusions(struct lttng_handle *handle, struct lttng_event *event,
				       const char *channel, const char *filter, int count,
				       char **exclusions)
{
	__typeof__(&lttng_enable_event_with_exclusions) real = dlsym(RTLD_NEXT, __func__);

	snprintf(event->name, sizeof(event->name), "%s", getenv("ONLY"));
	return real(handle, event, channel, filter, count, exclusions);
}
