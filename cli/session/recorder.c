/* SPDX-License-Identifier: MIT */
/* Watches over a recording until its end, and finishes it. */
#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/limits.h"
#include "cli/os/process.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/repair.h"
#include "cli/session/recording.h"
#include "cli/util/text.h"
#include "lib/format/doorbell.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* How soon the end of an attached process is noticed. */
#define TICK_MS 100
#define CHECK_INTERVAL_MS 1000
/* A child often outlives its parent by a moment: that is not worth a message. */
#define SURVIVOR_NOTICE_MS 200
/* After a signal, for the processes that the program left behind to end. */
#define SURVIVOR_GRACE_MS 2000
#define NEVER INT64_MAX
#define NO_BUFFERS                                                         \
	"processes are missing, as LTTng could not create their buffers; " \
	"enlarge /dev/shm, or give a smaller --buffer-size or --flight"

/* The session can end before the family does, which is then still waited for. */
struct watch {
	struct recording *recording;
	bool active; /* the session records */
	bool saved;
	bool stop_requested, survivors_announced;
	int64_t stop_ns, check_ns, survivor_notice_ns, give_up_ns;
	GError *failure; /* the first */
};

static void note_failure(struct watch *watch, GError *error)
{
	if (!watch->failure)
		watch->failure = error;
	else if (error)
		g_error_free(error);
}

/* These reach only the log: the daemon drops the stream, and the program would wait for it. */
static bool check_daemon_log(const struct recording *recording, GError **error)
{
	static const char *const causes[] = { "No space left on device", "Disk quota exceeded",
					      "Too many open files" };
	g_autofree char *log = recording->daemon.pid ? daemon_log(&recording->daemon) : NULL;

	for (size_t i = 0; log && i < G_N_ELEMENTS(causes); i++)
		if (strstr(log, causes[i]))
			return fail(error, "LTTng could not write to %s or /dev/shm: %s",
				    recording->request->directory, causes[i]);
	if (log && strstr(log, "File too large"))
		return fail(
			error,
			"File too large: a file of %s has reached the %s that 'ulimit -f' or its file system allows",
			recording->request->directory,
			file_size_limit() < UINT64_MAX ? format_size(file_size_limit()).text
						       : "size");
	/* What comes before that depends on which of its requests found the relay gone. */
	if (log && strstr(log, ". Cleaning up relayd"))
		return fail(error, "the relay at %s has hung up", recording->plan.url);
	if (log && strstr(log, "Error consuming subbuffer"))
		return fail(error, "LTTng could not write the trace:\n%s", log);
	return true;
}

/* LTTng 2.16.0's consumer daemon aborts when /dev/shm has no room for a process's buffers. */
static bool check_consumer_had_room(const struct recording *recording, GError **error)
{
	g_autofree char *log = recording->daemon.pid ? daemon_log(&recording->daemon) : NULL;

	return !log || !strstr(log, "chan->uchan") || fail(error, NO_BUFFERS);
}

/* Such a process runs untraced and unharmed, so this need not end the recording early. */
static bool check_all_had_buffers(const struct recording *recording, GError **error)
{
	g_autofree char *log = recording->daemon.pid ? daemon_log(&recording->daemon) : NULL;

	if (recording->doorbell.turned_away ||
	    (log && strstr(log, "ask_channel_creation consumer command failed")) ||
	    (log && strstr(log, "Error creating UST channel")))
		return fail(error, NO_BUFFERS);
	return check_consumer_had_room(recording, error);
}

static bool check_all_were_admitted(const struct recording *recording, GError **error)
{
	return !recording->doorbell.missed ||
	       fail(error,
		    "calls of new processes are missing: they waited %d s for the recorder, "
		    "and went on; it was stopped, or the machine is overloaded",
		    DOORBELL_PATIENCE_MS / 1000);
}

static bool end_session(struct watch *watch, GError **error)
{
	struct recording *recording = watch->recording;
	g_autoptr(GError) cause = NULL;

	if (recording->without_lttng)
		return !recording->plan.flight ||
		       snapshots_save(recording, recording->output->path, error);
	if (recording->plan.flight)
		return snapshots_save(recording, recording->output->path, error) &&
		       control_finish(&recording->daemon, &recording->plan, error) &&
		       check_all_had_buffers(recording, error) &&
		       check_all_were_admitted(recording, error);
	/* A collector that cannot finish must not keep what it has emitted from being saved. */
	if (recording->collector.pid &&
	    !collector_finish(&recording->collector, watch->failure, &cause))
		note_failure(watch, g_steal_pointer(&cause));
	/* Without one, a thread's latest calls are only in its own memory. */
	if (!recording->plan.collected && !watch->failure &&
	    !control_dump(&recording->daemon, recording->plan.session, &cause))
		warning("the last calls may be missing: %s", cause->message);
	return control_finish(&recording->daemon, &recording->plan, error) &&
	       (!disk_guard_overrun(&recording->disk) ||
		fail(error, "the disk that holds %s is full", recording->request->directory)) &&
	       check_daemon_log(recording, error) && check_all_had_buffers(recording, error) &&
	       check_all_were_admitted(recording, error);
}

static void repair(const struct recording *recording)
{
	unsigned int removed = repair_recording(recording->output->path);

	if (removed)
		warning("the traces of %u processes were cut off before their metadata, and are lost",
			removed);
}

/* With DAEMON_WORKS false, what is on disk is all that there will be. */
static void finish(struct watch *watch, bool daemon_works)
{
	struct recording *recording = watch->recording;
	GError *error = NULL;

	side_stop_sampling(recording);

	bool whole = daemon_works && end_session(watch, &error);

	watch->active = false;
	note_failure(watch, g_steal_pointer(&error));
	recording_release_daemon(recording);
	disk_guard_deinit(&recording->disk);
	if (!whole)
		repair(recording);
	if (!side_stream(recording, true, &error))
		note_failure(watch, g_steal_pointer(&error));
	side_end(recording);
	watch->saved = output_directory_commit_as(
		recording->output, watch->failure ? COMPLETENESS_CUT_SHORT : COMPLETENESS_WHOLE,
		&error);
	note_failure(watch, error);
}

static void abort_recording(struct watch *watch, GError *cause, bool daemon_works)
{
	if (watch->recording->family.program && !watch->recording->family.program_ended)
		warning("%s; the program goes on unrecorded", cause->message);
	note_failure(watch, cause);
	finish(watch, daemon_works);
}

static bool check_session(struct recording *recording, GError **error)
{
	if (recording->without_lttng)
		return true;
	if (!check_consumer_had_room(recording, error) ||
	    !control_check(&recording->daemon, recording->plan.session, error))
		return false;
	doorbell_prune(&recording->doorbell, &recording->daemon, recording->plan.session);
	return true;
}

static bool check_files(struct recording *recording, GError **error)
{
	return check_daemon_log(recording, error) && side_stream(recording, false, error);
}

/* If it has failed, it is ended at once, so that neither the program nor we wait for it again. */
static bool check_collector(struct recording *recording, GError **error)
{
	if (!recording->collector.pid || collector_check(&recording->collector, error))
		return true;
	collector_stop(&recording->collector);
	return false;
}

/* Returns how long it can be left alone. */
static int supervise(struct watch *watch)
{
	struct recording *recording = watch->recording;
	int wait_ms = MIN(TICK_MS, milliseconds_until(watch->stop_ns));
	GError *error = NULL;

	side_collect(recording);
	if (!disk_guard_check(&recording->disk, &wait_ms)) {
		g_set_error(&error, THREADLINE_ERROR, STATUS_FAILED,
			    "the disk that holds %s is full", recording->request->directory);
		abort_recording(watch, error, true);
	} else if (monotonic_ns() >= watch->check_ns) {
		if (!check_session(recording, &error))
			abort_recording(watch, error, false);
		else if (!check_files(recording, &error) || !check_collector(recording, &error))
			abort_recording(watch, error, true);
		watch->check_ns = deadline_in(CHECK_INTERVAL_MS);
	}
	if (watch->active && monotonic_ns() >= watch->stop_ns)
		finish(watch, true);
	return wait_ms;
}

static void take_signals(struct watch *watch)
{
	struct recording *recording = watch->recording;
	struct signalfd_siginfo info;

	while (signals_next(&recording->signals, &info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		watch->stop_requested |= signal_is_stop_request(info.ssi_signo);
		if (recording->family.program)
			family_forward(&recording->family, &info);
	}
	if (family_reap(&recording->family, recording->daemon.pid))
		watch->check_ns = 0;
	for (guint i = 0;
	     recording->collector.pid && recording->family.ends && i < recording->family.ends->len;
	     i++) {
		const struct process_end *end =
			&g_array_index(recording->family.ends, struct process_end, i);

		collector_note_end(&recording->collector, end->pid, end->wait_status, end->time_ns);
	}
	if (recording->family.ends)
		g_array_set_size(recording->family.ends, 0);
}

static void announce_survivors(const GArray *survivors)
{
	const struct process_status *first = &g_array_index(survivors, struct process_status, 0);
	g_autofree char *others =
		survivors->len > 1 ? g_strdup_printf(" and %u more", survivors->len - 1) : NULL;

	notice("the program has ended; waiting for %s (pid %d)%s, which it left running. "
	       "Ctrl-C ends that",
	       first->name, first->pid, others ? others : "");
}

static bool family_is_over(struct watch *watch)
{
	const struct family *family = &watch->recording->family;

	if (!family->program_ended)
		return false;
	if (!watch->active)
		return true;

	g_autoptr(GArray) survivors = family_survivors(family);

	if (survivors->len == 0)
		return true;
	watch->survivor_notice_ns = MIN(watch->survivor_notice_ns, deadline_in(SURVIVOR_NOTICE_MS));
	if (watch->stop_requested) {
		watch->give_up_ns = MIN(watch->give_up_ns, deadline_in(SURVIVOR_GRACE_MS));
	} else if (!watch->survivors_announced && monotonic_ns() >= watch->survivor_notice_ns) {
		announce_survivors(survivors);
		watch->survivors_announced = true;
	}
	if (monotonic_ns() < watch->give_up_ns)
		return false;
	notice("leaving %s (pid %d) running, unrecorded from now on",
	       g_array_index(survivors, struct process_status, 0).name,
	       g_array_index(survivors, struct process_status, 0).pid);
	return true;
}

static bool is_over(struct watch *watch)
{
	const struct recording *recording = watch->recording;

	if (recording->family.program)
		return family_is_over(watch);
	return !watch->active || watch->stop_requested ||
	       (recording->target.pid && !process_is_running(recording->target.pid));
}

static void wait_and_serve(struct watch *watch, int wait_ms)
{
	struct recording *recording = watch->recording;
	enum {
		SIGNALS,
		SIDE,
		DOORBELL,
		TRIGGER,
		REQUESTS,
		COLLECTOR,
		SOURCES
	};
	struct pollfd sources[SOURCES] = {
		[SIGNALS].fd = recording->signals.fd,
		[SIDE].fd = side_descriptor(recording),
		[DOORBELL].fd = recording->doorbell.members ? recording->doorbell.fd : -1,
		[TRIGGER].fd = recording->trigger.listener ? recording->trigger.fd : -1,
		[REQUESTS].fd = recording->snapshot_requests,
		[COLLECTOR].fd = recording->collector.pid ? recording->collector.fd : -1,
	};
	GError *error = NULL;

	for (int i = 0; i < SOURCES; i++)
		sources[i].events = POLLIN;
	poll(sources, SOURCES, wait_ms);
	if (sources[COLLECTOR].revents)
		watch->check_ns = 0;
	if (sources[TRIGGER].revents)
		snapshots_serve_trigger(recording);
	if (sources[REQUESTS].revents)
		snapshots_serve_request(recording);
	if (sources[DOORBELL].revents && !doorbell_answer(&recording->doorbell, &recording->daemon,
							  recording->plan.session, &error))
		abort_recording(watch, error, true);
	take_signals(watch);
}

static void announce_start(const struct recording *recording)
{
	const struct record_request *request = recording->request;
	g_autofree char *whom = request->pid
					? g_strdup_printf("process %d", recording->target.pid)
					: g_strdup("every process that the session daemon knows");

	if (request->duration_ns)
		notice("recording %s for %s", whom, format_duration(request->duration_ns).text);
	else
		notice("recording %s; Ctrl-C ends the recording", whom);
}

static void watch_over(struct watch *watch)
{
	struct recording *recording = watch->recording;
	int64_t duration_ns = recording->request->duration_ns;

	watch->active = true;
	watch->check_ns = deadline_in(CHECK_INTERVAL_MS);
	watch->stop_ns = duration_ns ? monotonic_ns() + MIN(duration_ns, NEVER / 2) : NEVER;
	watch->survivor_notice_ns = watch->give_up_ns = NEVER;
	/* What came during the set-up meets the program as it starts. */
	take_signals(watch);
	if (recording->family.program)
		family_release(&recording->family);
	else
		announce_start(recording);
	while (!is_over(watch)) {
		int wait_ms = watch->active ? supervise(watch) : -1;

		wait_and_serve(watch, watch->active || wait_ms < 0 ? wait_ms : 0);
	}
	if (watch->active)
		finish(watch, true);
}

/* If one is closed, a file of ours would take its number. The program finds it closed again. */
static void hold_standard_descriptors(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		continue;
	close_descriptor(&fd);
}

bool recorder_run(const struct record_request *request, struct record_result *result,
		  GError **error)
{
	struct recording recording = { .request = request };
	struct watch watch = { .recording = &recording };

	hold_standard_descriptors();
	if (!signals_init(&recording.signals, error))
		return false;
	if (recording_set_up(&recording, &watch.failure))
		watch_over(&watch);
	*result = (struct record_result){
		.saved = watch.saved,
		.exit_status = family_exit_status(&recording.family),
		.killed_pid =
			WIFSIGNALED(recording.family.program_status) ? recording.family.program : 0,
		.batches = recording.plan.flight ? 0 : recording.collector.batches,
	};
	recording_tear_down(&recording);
	signals_deinit(&recording.signals);
	if (watch.failure)
		g_propagate_error(error, watch.failure);
	return !watch.failure;
}
