/* SPDX-License-Identifier: MIT */
/*
 * threadline-collector: the one LTTng application of a recording. `threadline record` starts it,
 * and it emits the events that the traced processes write to the spool.
 */
#include "cli/collector/door.h"
#include "cli/collector/facts.h"
#include "cli/collector/intake.h"
#include "cli/collector/names.h"
#include "cli/collector/outlet.h"
#include "cli/os/deadline.h"

#include <malloc.h>
#include <sys/socket.h>
#include <unistd.h>

/* An idle thread's calls, and the end of a process that exits, are emitted within about this. */
#define SWEEP_MS 100
/* Every so many sweeps, each process is asked after, as it may have been killed. */
#define THOROUGH_SWEEPS 10

static bool describe(struct intake *intake, const struct collector_request *request, GError **error)
{
	intake_sweep(intake, SWEEP_ALL, true);

	g_autoptr(GPtrArray) facts = intake_describe(intake, request->pid);

	if (request->pid && facts->len == 0)
		return fail(error, "process %d is not being recorded", request->pid);
	return facts_write(facts, request->directory, error);
}

static void serve(struct intake *intake, const struct collector_request *request)
{
	g_autoptr(GError) error = NULL;

	switch (request->kind) {
	case REQUEST_ENDED:
		intake_note_end(intake, request->pid, request->wait_status, request->time_ns);
		return;
	case REQUEST_DESCRIBE:
		describe(intake, request, &error);
		break;
	case REQUEST_HOLD:
		if (describe(intake, request, &error))
			outlet_hold();
		break;
	case REQUEST_RELEASE:
		outlet_release();
		/* The next snapshot may be days away. */
		malloc_trim(0);
		break;
	default:
		intake_sweep(intake, SWEEP_ALL, true);
		arena_close(intake->arena);
		break;
	}
	door_reply(request, error);
}

G_GNUC_NORETURN static void collect(struct intake *intake, GAsyncQueue *requests)
{
	int64_t sweep_ns = deadline_in(SWEEP_MS);

	for (unsigned int sweeps = 0;;) {
		bool is_idle = outlet_is_full() || SHARED_LOAD(intake->arena->control->closed);
		g_autofree struct collector_request *request =
			is_idle ? g_async_queue_pop(requests) : g_async_queue_try_pop(requests);

		if (request) {
			serve(intake, request);
			continue;
		}
		arena_sleep(intake->arena, milliseconds_until(sweep_ns));
		if (monotonic_ns() < sweep_ns) {
			intake_drain(intake);
			continue;
		}
		intake_sweep(intake, SWEEP_IDLE, ++sweeps % THOROUGH_SWEEPS == 0);
		sweep_ns = deadline_in(SWEEP_MS);
	}
}

int main(void)
{
	GAsyncQueue *requests = g_async_queue_new();
	g_autoptr(GError) error = NULL;
	struct collector_request first = { 0 };
	struct intake intake;
	struct arena arena;

	if (recv(COLLECTOR_CONTROL_FD, &first, sizeof(first), 0) <= 0 ||
	    first.kind != REQUEST_SET_UP) {
		notice(COLLECTOR_PROGRAM " is a part of 'threadline record', which starts it");
		_exit(STATUS_USAGE);
	}
	outlet_init(&first.settings);

	bool ready = arena_init(&arena, first.settings.lossy, &error) &&
		     door_open(&arena, requests, &error);

	door_reply(&first, error);
	if (!ready)
		_exit(STATUS_FAILED);
	intake_init(&intake, &arena, first.settings.flight);
	intake.names = first.settings.sends_names ? names_create() : NULL;
	collect(&intake, requests);
}
