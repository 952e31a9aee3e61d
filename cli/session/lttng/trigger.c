/* SPDX-License-Identifier: MIT */
/* Hears of slow calls, through an LTTng trigger. */
#include "cli/session/lttng/trigger.h"

#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/plan/plan.h"

#include <lttng/lttng.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define SUBSCRIBE_LIMIT_MS 10000

/* The listener never returns, so it frees none of what it sets up. */
static struct lttng_notification_channel *subscribe(const char *name)
{
	struct lttng_event_rule *rule = lttng_event_rule_user_tracepoint_create();

	if (lttng_event_rule_user_tracepoint_set_name_pattern(rule, SLOW_CALL_EVENT) != 0)
		return NULL;

	struct lttng_condition *condition = lttng_condition_event_rule_matches_create(rule);

	if (lttng_condition_event_rule_matches_append_capture_descriptor(
		    condition, lttng_event_expr_event_payload_field_create("pid")) != 0)
		return NULL;

	struct lttng_trigger *trigger =
		lttng_trigger_create(condition, lttng_action_notify_create());
	struct lttng_notification_channel *channel =
		lttng_notification_channel_create(lttng_session_daemon_notification_endpoint);

	if (!trigger || !channel || lttng_register_trigger_with_name(trigger, name) != LTTNG_OK ||
	    lttng_notification_channel_subscribe(channel, condition) != 0)
		return NULL;
	return channel;
}

static pid_t captured_pid(struct lttng_notification *notification)
{
	const struct lttng_event_field_value *values, *value;
	uint64_t pid = 0;

	if (lttng_evaluation_event_rule_matches_get_captured_values(
		    lttng_notification_get_evaluation(notification), &values) != 0 ||
	    lttng_event_field_value_array_get_element_at_index(values, 0, &value) != 0)
		return 0;
	/* A capture has the narrowest type that holds its value, whatever the field's. */
	if (lttng_event_field_value_unsigned_int_get_value(value, &pid) != 0)
		lttng_event_field_value_signed_int_get_value(value, (int64_t *) &pid);
	return pid;
}

/* Sends 0 once it has subscribed, and then a pid for each slow call. */
G_GNUC_NORETURN static void listen_to_daemon(const struct daemon *daemon, const char *name, int fd)
{
	struct lttng_notification_channel *channel = NULL;
	int status = LTTNG_NOTIFICATION_CHANNEL_STATUS_OK;
	pid_t pid = 0;

	dup2(fd, STDIN_FILENO);
	close_descriptors_from(STDERR_FILENO + 1);
	if (daemon_enter(daemon, NULL))
		channel = subscribe(name);
	while (channel && status >= 0 && send(STDIN_FILENO, &pid, sizeof(pid), 0) > 0) {
		struct lttng_notification *notification = NULL;

		status = lttng_notification_channel_get_next_notification(channel, &notification);
		pid = notification ? captured_pid(notification) : 0;
		lttng_notification_destroy(notification);
	}
	_exit(STATUS_DONE);
}

bool trigger_start(struct trigger *trigger, const struct daemon *daemon, const char *session,
		   GError **error)
{
	int pair[2];
	pid_t ready;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
		return fail_errno(error, "cannot create a socket");

	pid_t child = fork_helper(SIGKILL);

	if (child == 0)
		listen_to_daemon(daemon, session, pair[1]);
	close(pair[1]);
	if (child < 0) {
		close(pair[0]);
		return fail_errno(error, "cannot start a process");
	}
	*trigger = (struct trigger){ .listener = child, .fd = pair[0] };
	return socket_receive(trigger->fd, &ready, sizeof(ready), SUBSCRIBE_LIMIT_MS) > 0 ||
	       fail(error,
		    "LTTng refused the trigger for --trigger-slow, which needs version 2.13");
}

pid_t trigger_next(struct trigger *trigger)
{
	pid_t pid = 0;

	if (socket_receive(trigger->fd, &pid, sizeof(pid), 0) == 0)
		trigger_stop(trigger);
	return pid;
}

void trigger_stop(struct trigger *trigger)
{
	if (!trigger->listener)
		return;
	end_helper(trigger->listener);
	close_descriptor(&trigger->fd);
	trigger->listener = 0;
}
