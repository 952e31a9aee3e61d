/* SPDX-License-Identifier: MIT */
/* Snapshots: a flight recorder's, on request, after a slow call and at the end; and of stacks. */
#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/lttng/control.h"
#include "cli/session/recording.h"
#include "cli/session/snapshot-request.h"

#include <malloc.h>
#include <sys/socket.h>
#include <unistd.h>

/* A program that is always slow must neither fill the disk nor keep the recorder busy. */
#define SLOW_SNAPSHOT_INTERVAL_MS 1000
#define MAX_SLOW_SNAPSHOTS 32
#define REQUEST_LIMIT_MS 1000

bool snapshots_set_up(struct recording *recording, GError **error)
{
	g_autofree char *path = workspace_file(&recording->workspace, SNAPSHOT_SOCKET);
	g_autofree char *note = workspace_file(&recording->workspace, SNAPSHOT_PIDS);
	g_autofree char *pids = g_strdup_printf("%d %d", getpid(), recording->target.pid);

	if (!g_file_set_contents(note, pids, -1, error))
		return false;
	recording->snapshot_requests = socket_listen(path, SOCK_SEQPACKET);
	if (recording->snapshot_requests < 0)
		return fail_errno(error, "cannot listen at %s", path);
	return !recording->request->settings.trigger_slow ||
	       trigger_start(&recording->trigger, &recording->daemon, recording->plan.session,
			     error);
}

/* LTTng saves one ring after another. With the collector held, they all end at one moment. */
static bool save_rings(struct recording *recording, const char *directory, GError **error)
{
	const char *session = recording->plan.session;

	if (!recording->collector.pid)
		return control_dump(&recording->daemon, session, error) &&
		       control_snapshot(&recording->daemon, session, directory, error);
	if (!collector_hold(&recording->collector, directory, error))
		return false;

	bool saved = control_snapshot(&recording->daemon, session, directory, error);

	collector_release(&recording->collector);
	return saved;
}

bool snapshots_save(struct recording *recording, const char *directory, GError **error)
{
	side_collect(recording);

	bool saved = (recording->without_lttng || save_rings(recording, directory, error)) &&
		     side_save(recording, directory, error);

	/* The next snapshot may be days away. */
	malloc_trim(0);
	return saved;
}

/* The recorder adopts orphans, so it is an ancestor of the whole family. */
static bool is_ours(const struct recording *recording, pid_t pid)
{
	struct process_status status;

	while (pid != getpid() && pid != recording->target.pid && pid > 1 &&
	       process_status_read(pid, &status))
		pid = status.parent;
	return pid == getpid() || (pid && pid == recording->target.pid);
}

static enum snapshot_outcome answer(struct recording *recording,
				    const struct snapshot_request *request, GError **error)
{
	if ((request->stacks_only && !recording->collector.pid) ||
	    !is_ours(recording, request->pid))
		return SNAPSHOT_NOT_MINE;
	if (!request->stacks_only && !recording->plan.flight)
		return SNAPSHOT_NO_FLIGHT;

	bool saved = request->stacks_only ? collector_describe(&recording->collector, request->pid,
							       request->directory, error)
					  : snapshots_save(recording, request->directory, error);

	return saved ? SNAPSHOT_SAVED : SNAPSHOT_FAILED;
}

void snapshots_serve_request(struct recording *recording)
{
	int client = accept4(recording->snapshot_requests, NULL, NULL, SOCK_CLOEXEC);
	struct snapshot_request request = { 0 };
	struct snapshot_reply reply = { .outcome = SNAPSHOT_NOT_MINE };
	g_autoptr(GError) error = NULL;

	if (client < 0)
		return;
	if (socket_receive(client, &request, sizeof(request) - 1, REQUEST_LIMIT_MS) > 0)
		reply.outcome = answer(recording, &request, &error);
	if (error)
		g_strlcpy(reply.message, error->message, sizeof(reply.message));
	send(client, &reply, sizeof(reply), MSG_NOSIGNAL);
	close(client);
}

/* Beside the recording, not in it: snapshots overlap, and readers would add them up. */
static bool save_slow_snapshot(struct recording *recording, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("%s.slow-%u", recording->output->path, ++recording->slow_snapshots);
	g_autoptr(OutputDirectory) output = output_directory_stage(path, error);

	if (!output || !snapshots_save(recording, output->path, error) ||
	    !output_directory_commit_as(output, COMPLETENESS_WHOLE, error))
		return false;
	recording->request->snapshot_saved(path);
	return true;
}

void snapshots_serve_trigger(struct recording *recording)
{
	pid_t pid = trigger_next(&recording->trigger);
	g_autoptr(GError) error = NULL;

	/* In a shared daemon, a trigger hears everybody. */
	if (!pid || (!recording->daemon.pid && !is_ours(recording, pid)) ||
	    monotonic_ns() < recording->next_slow_snapshot_ns)
		return;
	recording->next_slow_snapshot_ns = deadline_in(SLOW_SNAPSHOT_INTERVAL_MS);
	if (!save_slow_snapshot(recording, &error))
		warning("no snapshot of the slow call: %s", error->message);
	if (recording->slow_snapshots < MAX_SLOW_SNAPSHOTS)
		return;
	warning("that makes %d snapshots of slow calls; no more are saved", MAX_SLOW_SNAPSHOTS);
	trigger_stop(&recording->trigger);
}
