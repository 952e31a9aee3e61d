/* SPDX-License-Identifier: MIT */
/* The flight recorder's snapshots: on request, after a slow call, and at the end. */
#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/unix-socket.h"
#include "cli/session/lttng/control.h"
#include "cli/session/recording.h"
#include "cli/session/snapshot-request.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A program that is always slow must neither fill the disk nor keep the recorder busy. */
#define SLOW_SNAPSHOT_INTERVAL_MS 1000
#define MAX_SLOW_SNAPSHOTS 32
#define REQUEST_LIMIT_MS 1000
/* Each holds some hundred KiB of shared memory, and a server may fork for months. */
#define ENDED_PROCESSES_KEPT 64

bool flight_set_up(struct recording *recording, GError **error)
{
	g_autofree char *path = workspace_file(&recording->workspace, SNAPSHOT_SOCKET);

	recording->ended_spools = g_ptr_array_new_with_free_func(g_free);
	recording->snapshot_requests = socket_listen(path, SOCK_SEQPACKET);
	if (recording->snapshot_requests < 0)
		return fail_errno(error, "cannot listen at %s", path);
	return !recording->request->settings.trigger_slow ||
	       trigger_start(&recording->trigger, &recording->daemon, recording->plan.session,
			     error);
}

bool flight_snapshot(const struct recording *recording, const char *directory, GError **error)
{
	return control_dump(&recording->daemon, recording->plan.session, error) &&
	       control_snapshot(&recording->daemon, recording->plan.session, directory, error);
}

static bool flight_save(const struct recording *recording, const char *directory, GError **error)
{
	bool saved = flight_snapshot(recording, directory, error) &&
		     recording_supplement(recording, directory, error);

	/* The next snapshot may be days away. */
	malloc_trim(0);
	return saved;
}

/* A spool file's name begins with its process's pid. */
static void note_if_ended(const char *path, void *data)
{
	struct recording *recording = data;
	pid_t pid = (pid_t) strtol(strrchr(path, '/') + 1, NULL, 10);

	if (pid != recording->family.program &&
	    !g_ptr_array_find_with_equal_func(recording->ended_spools, path, g_str_equal, NULL) &&
	    !process_is_running(pid))
		g_ptr_array_add(recording->ended_spools, g_strdup(path));
}

void flight_forget_old_processes(struct recording *recording)
{
	GPtrArray *ended = recording->ended_spools;

	walk_files(recording->spool, note_if_ended, recording);
	while (ended->len > ENDED_PROCESSES_KEPT) {
		unlink(ended->pdata[0]);
		g_ptr_array_remove_index(ended, 0);
	}
}

/* The recorder adopts orphans, so it is an ancestor of the whole family. */
static bool is_ours(const struct recording *recording, pid_t pid)
{
	struct process_status status;

	if (pid == recording->target.pid)
		return true;
	while (pid != getpid() && pid > 1 && process_status_read(pid, &status))
		pid = status.parent;
	return pid == getpid();
}

void flight_serve_request(struct recording *recording)
{
	int client = accept4(recording->snapshot_requests, NULL, NULL, SOCK_CLOEXEC);
	struct snapshot_request request = { 0 };
	struct snapshot_reply reply = { .outcome = SNAPSHOT_NOT_MINE };
	g_autoptr(GError) error = NULL;

	if (client < 0)
		return;
	if (socket_receive(client, &request, sizeof(request) - 1, REQUEST_LIMIT_MS) > 0 &&
	    is_ours(recording, request.pid))
		reply.outcome = flight_save(recording, request.directory, &error) ? SNAPSHOT_SAVED
										  : SNAPSHOT_FAILED;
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

	if (!output || !flight_save(recording, output->path, error) ||
	    !output_directory_commit_as(output, COMPLETENESS_WHOLE, error))
		return false;
	recording->request->snapshot_saved(path);
	return true;
}

void flight_serve_trigger(struct recording *recording)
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
