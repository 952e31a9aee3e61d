/* SPDX-License-Identifier: MIT */
/* Requests to a session daemon, through liblttng-ctl. Each has a time limit. */
#include "cli/session/lttng/control.h"

#include "cli/os/deadline.h"
#include "cli/session/lttng/configure.h"

#include <lttng/lttng.h>
#include <stdlib.h>
#include <string.h>

/* The daemon itself gives an application that does not answer 5 s. */
#define REQUEST_LIMIT_MS 10000
#define START_LIMIT_MS 60000
#define SNAPSHOT_LIMIT_MS 60000
#define CHECK_LIMIT_MS 15000
#define DRAIN_LIMIT_MS 10000
/* An application that has lost a daemon before sleeps 5 s, up to twice, until it tries again. */
#define REGISTRATION_LIMIT_MS 11000

struct request {
	const char *session, *directory;
	pid_t pid;
	bool track;
};

bool control_succeeded(int result, const char *what, GError **error)
{
	return result >= 0 || fail(error, "cannot %s: %s", what, lttng_strerror(result));
}

/*
 * A stop makes LTTng write the metadata of the processes that it knows by now. The channel is off
 * meanwhile, so that they see one start and no pause.
 */
static bool write_metadata_early(const struct plan *plan, GError **error)
{
	return configure_first_channel(plan, false, error) &&
	       control_succeeded(lttng_start_tracing(plan->session), "start the LTTng session",
				 error) &&
	       control_succeeded(lttng_stop_tracing_no_wait(plan->session),
				 "stop the LTTng session", error) &&
	       configure_first_channel(plan, true, error);
}

static bool start(const void *data, GError **error)
{
	const struct plan *plan = data;
	int result;

	if (!configure_session(plan, error) ||
	    (plan->lacks_metadata_timer && !write_metadata_early(plan, error)))
		return false;
	result = lttng_start_tracing(plan->session);
	/*
	 * A stop makes LTTng write the collector's metadata, which it would otherwise keep until
	 * the end. So the trace can be read while it grows, and after any failure.
	 */
	if (result >= 0 && plan->collected && !plan->flight &&
	    (result = lttng_stop_tracing_no_wait(plan->session)) >= 0)
		result = lttng_start_tracing(plan->session);
	return control_succeeded(result, "start the LTTng session", error);
}

bool control_start(const struct daemon *daemon, const struct plan *plan, GError **error)
{
	return daemon_call(daemon, start, plan, START_LIMIT_MS, error);
}

static bool is_registered(struct lttng_handle *handle, pid_t pid)
{
	struct lttng_event *events = NULL;
	int count = lttng_list_tracepoints(handle, &events);
	bool found = false;

	for (int i = 0; i < count && !found; i++)
		found = events[i].pid == pid && g_str_has_prefix(events[i].name, "threadline:");
	free(events);
	return found;
}

static bool await(const void *data, GError **error)
{
	const struct request *request = data;
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST };
	struct lttng_handle *handle = lttng_create_handle(NULL, &domain);
	int64_t deadline = deadline_in(REGISTRATION_LIMIT_MS);
	bool found = false;

	while (handle && !(found = is_registered(handle, request->pid)) && pause_before(deadline))
		continue;
	lttng_destroy_handle(handle);
	return found ||
	       fail(error,
		    "process %d did not register with the LTTng session daemon; if it is in "
		    "a container, run threadline in there too",
		    request->pid);
}

bool control_await(const struct daemon *daemon, pid_t pid, GError **error)
{
	return daemon_call(daemon, await, &(struct request){ .pid = pid },
			   REGISTRATION_LIMIT_MS + REQUEST_LIMIT_MS, error);
}

static bool change_tracking(const void *data, GError **error)
{
	const struct request *request = data;

	return configure_tracking(request->session, request->pid, request->track, error);
}

bool control_track(const struct daemon *daemon, const char *session, pid_t pid, bool track,
		   GError **error)
{
	struct request request = { .session = session, .pid = pid, .track = track };

	return daemon_call(daemon, change_tracking, &request, REQUEST_LIMIT_MS, error);
}

static bool dump(const void *session, GError **error)
{
	return control_succeeded(lttng_regenerate_statedump(session), "ask for a state dump",
				 error);
}

bool control_dump(const struct daemon *daemon, const char *session, GError **error)
{
	return daemon_call(daemon, dump, session, REQUEST_LIMIT_MS, error);
}

static bool snapshot(const void *data, GError **error)
{
	const struct request *request = data;
	struct lttng_snapshot_output *output = lttng_snapshot_output_create();
	int result = output ? lttng_snapshot_output_set_local_path(request->directory, output)
			    : -LTTNG_ERR_NOMEM;

	if (result == 0)
		result = lttng_snapshot_record(request->session, output, 0);
	lttng_snapshot_output_destroy(output);
	return result == -LTTNG_ERR_SNAPSHOT_NODATA ||
	       control_succeeded(result, "save the snapshot", error);
}

bool control_snapshot(const struct daemon *daemon, const char *session, const char *directory,
		      GError **error)
{
	struct request request = { .session = session, .directory = directory };

	return daemon_call(daemon, snapshot, &request, SNAPSHOT_LIMIT_MS, error);
}

static bool consumer_answers(void)
{
	struct lttng_health *health = lttng_health_create_consumerd(
		sizeof(long) == 8 ? LTTNG_HEALTH_CONSUMERD_UST_64 : LTTNG_HEALTH_CONSUMERD_UST_32);
	bool answers = !health || lttng_health_query(health) == 0;

	lttng_health_destroy(health);
	return answers;
}

static bool check(const void *session, GError **error)
{
	struct lttng_session *sessions = NULL;
	int count = lttng_list_sessions(&sessions);
	bool found = false;

	for (int i = 0; i < count; i++)
		found |= strcmp(sessions[i].name, session) == 0;
	free(sessions);
	if (count < 0)
		return fail(error, "the LTTng session daemon has ended");
	if (!found)
		return fail(error, "the LTTng session was destroyed");
	return consumer_answers() || fail(error, "LTTng's consumer daemon has ended");
}

bool control_check(const struct daemon *daemon, const char *session, GError **error)
{
	return daemon_call(daemon, check, session, CHECK_LIMIT_MS, error);
}

static bool probe_kernel(G_GNUC_UNUSED const void *data, GError **error)
{
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_KERNEL };
	struct lttng_handle *handle = lttng_create_handle(NULL, &domain);
	struct lttng_event *events = NULL;
	int result = handle ? lttng_list_tracepoints(handle, &events) : -LTTNG_ERR_NOMEM;

	free(events);
	lttng_destroy_handle(handle);
	if (result == -LTTNG_ERR_KERN_NA)
		return fail(error, "LTTng cannot load its modules into this kernel; install "
				   "lttng-modules-dkms and the kernel's headers");
	return result >= 0 || fail(error, "%s", lttng_strerror(result));
}

bool control_probe_kernel(const struct daemon *daemon, GError **error)
{
	return daemon_call(daemon, probe_kernel, NULL, START_LIMIT_MS, error);
}

/* lttng_stop_tracing() does the same, but without limit and in steps of 200 ms. */
static bool drain(const void *session, GError **error)
{
	int result = lttng_stop_tracing_no_wait(session);
	int64_t deadline = deadline_in(DRAIN_LIMIT_MS);

	if (result != -LTTNG_ERR_TRACE_ALREADY_STOPPED &&
	    !control_succeeded(result, "stop the LTTng session", error))
		return false;
	while ((result = lttng_data_pending(session)) > 0)
		if (!pause_before(deadline))
			return fail(error, "LTTng had not written all of the trace after %d s",
				    DRAIN_LIMIT_MS / 1000);
	return control_succeeded(result, "finish the LTTng session", error);
}

static void remove_trigger(const char *name)
{
	struct lttng_triggers *triggers = NULL;
	unsigned int count = 0;

	if (lttng_list_triggers(&triggers) == LTTNG_OK)
		lttng_triggers_get_count(triggers, &count);
	for (unsigned int i = 0; i < count; i++) {
		const struct lttng_trigger *trigger = lttng_triggers_get_at_index(triggers, i);
		const char *found;

		if (lttng_trigger_get_name(trigger, &found) == LTTNG_TRIGGER_STATUS_OK &&
		    strcmp(found, name) == 0)
			lttng_unregister_trigger(trigger);
	}
	lttng_triggers_destroy(triggers);
}

static bool discard(const void *session, G_GNUC_UNUSED GError **error)
{
	remove_trigger(session);
	lttng_destroy_session_no_wait(session);
	return true;
}

void control_discard(const struct daemon *daemon, const char *session)
{
	daemon_call(daemon, discard, session, REQUEST_LIMIT_MS, NULL);
}

static bool finish(const void *data, GError **error)
{
	const struct plan *plan = data;
	bool drained = plan->flight || drain(plan->session, error);

	discard(plan->session, NULL);
	return drained;
}

bool control_finish(const struct daemon *daemon, const struct plan *plan, GError **error)
{
	return daemon_call(daemon, finish, plan, DRAIN_LIMIT_MS + REQUEST_LIMIT_MS / 2, error);
}
