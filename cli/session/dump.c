/* SPDX-License-Identifier: MIT */
/* What a running process is doing now: a session that lasts as long as its state dump. */
#include "cli/session/dump.h"

#include "cli/os/signals.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/target.h"
#include "cli/session/lttng/workspace.h"
#include "cli/session/sample/stop.h"
#include "cli/session/snapshot-request.h"

static bool take_dump(const struct target *target, const struct workspace *workspace,
		      const struct daemon *daemon, struct plan *plan, GError **error)
{
	struct signals signals;

	plan_dump(plan);
	plan->session = workspace_session_name(workspace, NULL);
	plan->track = true;
	plan->pid = target->inner_pid;

	/* Ctrl-C must not leave a session in someone's daemon. */
	bool taken = signals_init(&signals, error) &&
		     workspace_note_session(workspace, daemon, plan->session, error) &&
		     control_start(daemon, plan, error) && control_finish(daemon, plan, error);

	if (!taken)
		control_discard(daemon, plan->session);
	signals_deinit(&signals);
	return taken;
}

bool dump_capture(pid_t pid, bool unwind,
		  bool (*read)(const char *directory, void *data, GError **error), void *data,
		  GError **error)
{
	g_auto(Target) target = { 0 };
	g_auto(Plan) plan = { 0 };
	struct workspace workspace = { 0 };
	struct daemon daemon = { 0 };
	bool done = (unwind ? target_find : target_init)(&target, pid, error) &&
		    workspace_create(&workspace, error);

	if (done)
		plan.directory = workspace_file(&workspace, "dump");
	if (done && unwind)
		done = stop_and_unwind(target.pid, plan.directory, error);
	else if (done && target.is_spooled)
		done = snapshot_request_stacks(target.pid, plan.directory, error);
	else if (done)
		done = target_connect(&target, &daemon, error) &&
		       take_dump(&target, &workspace, &daemon, &plan, error);
	daemon_release(&daemon, false);
	done = done && read(plan.directory, data, error);
	workspace_remove(&workspace);
	return done;
}
