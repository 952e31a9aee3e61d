/* SPDX-License-Identifier: MIT */
/* Turns a plan into a session, with liblttng-ctl. */
#include "cli/session/lttng/configure.h"

#include "cli/session/lttng/control.h"
#include "cli/session/plan/contexts.h"
#include "cli/session/plan/lttng-version.h"

#include <lttng/lttng.h>
#include <string.h>

typedef struct lttng_handle Handle;
typedef struct lttng_channel Channel;
typedef struct lttng_event Event;
typedef struct lttng_session_descriptor Descriptor;
typedef struct lttng_process_attr_tracker_handle Tracker;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handle, lttng_destroy_handle)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, lttng_channel_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Event, lttng_event_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Descriptor, lttng_session_descriptor_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, lttng_process_attr_tracker_handle_destroy)

static Descriptor *describe(const struct plan *plan)
{
	if (plan->flight)
		return lttng_session_descriptor_snapshot_create(plan->session);
	if (plan->url)
		return lttng_session_descriptor_network_create(plan->session, plan->url, NULL);
	return lttng_session_descriptor_local_create(plan->session, plan->directory);
}

static bool create_session(const struct plan *plan, GError **error)
{
	g_autoptr(Descriptor) descriptor = describe(plan);

	if (!descriptor)
		return fail(error, "LTTng cannot record to '%s'",
			    plan->url ? plan->url : plan->directory);
#if LTTNG_HAS_TRACE_FORMATS
	/* Trace Compass and libbabeltrace2 2.0 read no other. */
	if (lttng_session_descriptor_set_trace_format(descriptor, LTTNG_TRACE_FORMAT_CTF_1_8) !=
	    LTTNG_SESSION_DESCRIPTOR_STATUS_OK)
		return fail(error, "LTTng refuses to write CTF 1.8");
#endif

	enum lttng_error_code code = lttng_create_session_ext(descriptor);

	return code == LTTNG_OK || control_succeeded(-code, "create an LTTng session", error);
}

static Handle *open_domain(const struct plan *plan, enum lttng_domain_type type)
{
	struct lttng_domain domain = { .type = type, .buf_type = LTTNG_BUFFER_PER_PID };

	/* The buffers of a process go with it, and a flight recorder is wanted after a crash. */
	if (plan->flight)
		domain.buf_type = LTTNG_BUFFER_PER_UID;
	if (type == LTTNG_DOMAIN_KERNEL)
		domain.buf_type = LTTNG_BUFFER_GLOBAL;
	return lttng_create_handle(plan->session, &domain);
}

static bool enable_channel(Handle *handle, const struct plan *plan, const struct channel_plan *from,
			   GError **error)
{
	g_autoptr(Channel) channel = lttng_channel_create(&handle->domain);

	if (!channel)
		return fail(error, "cannot describe an LTTng channel");
	g_strlcpy(channel->name, from->name, sizeof(channel->name));
	channel->enabled = 1;
	channel->attr.overwrite = plan->flight;
	channel->attr.subbuf_size = from->subbuffer_size;
	channel->attr.num_subbuf = from->subbuffer_count;
	channel->attr.switch_timer_interval = from->switch_timer_us;
	if (plan->flight)
		channel->attr.output = LTTNG_EVENT_MMAP;
	lttng_channel_set_monitor_timer_interval(channel, 0);
	lttng_channel_set_blocking_timeout(channel, from->blocking_timeout_us);

	int result = lttng_enable_channel(handle, channel);

	if (result == -LTTNG_ERR_RELAYD_CONNECT_FAIL)
		return fail(error, "no relay answers at %s; start lttng-relayd there", plan->url);
	if (result == -LTTNG_ERR_NOMEM)
		return fail(error, "there is not enough memory for buffers of this size");
	return control_succeeded(result, "create an LTTng channel", error);
}

static bool enable_event(Handle *handle, const char *channel, const char *name, char **exclusions,
			 GError **error)
{
	g_autofree char *what = g_strdup_printf("enable the event '%s'", name);
	g_autoptr(Event) event = lttng_event_create();
	bool syscalls = handle->domain.type == LTTNG_DOMAIN_KERNEL && !strcmp(name, ALL_SYSCALLS);

	if (!event)
		return fail(error, "cannot %s", what);
	event->type = syscalls ? LTTNG_EVENT_SYSCALL : LTTNG_EVENT_TRACEPOINT;
	event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
	event->loglevel = handle->domain.type == LTTNG_DOMAIN_JUL ? LTTNG_LOGLEVEL_JUL_ALL : -1;
	g_strlcpy(event->name, syscalls ? "*" : name, sizeof(event->name));
	return control_succeeded(lttng_enable_event_with_exclusions(
					 handle, event, channel, NULL,
					 exclusions ? g_strv_length(exclusions) : 0, exclusions),
				 what, error);
}

static bool add_context(Handle *handle, const struct channel_plan *channel, const char *name,
			GError **error)
{
	g_autofree char *what = g_strdup_printf("add the context '%s'", name);
	struct lttng_event_context context = { .ctx = context_type(name, channel->kernel) };

	return control_succeeded(lttng_add_context(handle, &context, NULL, channel->name), what,
				 error);
}

static bool configure_channel(const struct plan *plan, const struct channel_plan *channel,
			      GError **error)
{
	g_autoptr(Handle) handle =
		open_domain(plan, channel->kernel ? LTTNG_DOMAIN_KERNEL : LTTNG_DOMAIN_UST);

	if (!handle)
		return fail(error, "cannot address the LTTng session '%s'", plan->session);
	if (!enable_channel(handle, plan, channel, error))
		return false;
	for (char **name = channel->contexts; name && *name; name++)
		if (!add_context(handle, channel, *name, error))
			return false;
	for (char **name = channel->events; name && *name; name++) {
		g_auto(GStrv) exclusions = plan_exclusions(channel, *name);

		if (!enable_event(handle, channel->name, *name, exclusions, error))
			return false;
	}
	return true;
}

static bool enable_loggers(const struct plan *plan, GError **error)
{
	g_autoptr(Handle) handle = open_domain(plan, LTTNG_DOMAIN_JUL);

	for (char **name = plan->jul; name && *name; name++)
		if (!enable_event(handle, NULL, *name, NULL, error))
			return false;
	return true;
}

bool configure_tracking(const char *session, pid_t pid, bool track, GError **error)
{
	g_autoptr(Tracker) tracker = NULL;
	enum lttng_error_code code = lttng_session_get_tracker_handle(
		session, LTTNG_DOMAIN_UST, LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &tracker);

	if (code != LTTNG_OK)
		return control_succeeded(-code, "choose the processes to trace", error);

	/* Setting the policy that is in force keeps the set as it is. */
	int status = lttng_process_attr_tracker_handle_set_tracking_policy(
		tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET);

	if (status >= 0 && pid && track)
		status = lttng_process_attr_virtual_process_id_tracker_handle_add_pid(tracker, pid);
	else if (status >= 0 && pid)
		status = lttng_process_attr_virtual_process_id_tracker_handle_remove_pid(tracker,
											 pid);
	return status >= 0 || fail(error, "cannot choose the processes to trace");
}

bool configure_first_channel(const struct plan *plan, bool on, GError **error)
{
	g_autoptr(Handle) handle = open_domain(plan, LTTNG_DOMAIN_UST);
	const struct channel_plan *channel = &plan->channels[0];

	if (!handle)
		return fail(error, "cannot address the LTTng session '%s'", plan->session);
	return on ? enable_channel(handle, plan, channel, error)
		  : control_succeeded(lttng_disable_channel(handle, channel->name),
				      "disable an LTTng channel", error);
}

bool configure_session(const struct plan *plan, GError **error)
{
	if (!create_session(plan, error))
		return false;
	for (size_t i = 0; i < plan->channel_count; i++)
		if (!configure_channel(plan, &plan->channels[i], error))
			return false;
	if (plan->metadata.name && !configure_channel(plan, &plan->metadata, error))
		return false;
	return enable_loggers(plan, error) &&
	       (!plan->track || configure_tracking(plan->session, plan->pid, true, error));
}
