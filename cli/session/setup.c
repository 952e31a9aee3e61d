/* SPDX-License-Identifier: MIT */
/* Puts a recording together, and takes it apart. */
#include "cli/os/files.h"
#include "cli/os/program.h"
#include "cli/session/doctor/checks.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/isolation.h"
#include "cli/session/lttng/rescue.h"
#include "cli/session/plan/environment.h"
#include "cli/session/recording.h"
#include "cli/session/sched/scheduling.h"
#include "cli/util/text.h"

#include <sys/stat.h>
#include <unistd.h>

static bool without_kernel(struct recording *recording, const char *reason, GError **error)
{
	if (!recording->request->kernel_optional)
		return fail(error, "cannot trace the kernel: %s.\n" SCHED_SUGGESTION, reason);
	warning("recording without the kernel's events: %s.\n" SCHED_SUGGESTION, reason);
	plan_drop_kernel(&recording->plan);
	return true;
}

static bool check_kernel_right(struct recording *recording, GError **error)
{
	return !plan_kernel_events(&recording->plan) || getuid() == 0 ||
	       daemon_of_root_takes_requests() ||
	       without_kernel(recording, KERNEL_RIGHT_MISSING, error);
}

static bool check_kernel_modules(struct recording *recording, GError **error)
{
	g_autoptr(GError) cause = NULL;

	return !plan_kernel_events(&recording->plan) ||
	       control_probe_kernel(&recording->daemon, &cause) ||
	       without_kernel(recording, cause->message, error);
}

static bool check_room(const struct plan *plan, GError **error)
{
	uint64_t needed = plan_shared_memory(plan), available = shared_memory_free();

	return needed < available ||
	       fail(error,
		    "the buffers need %s of /dev/shm, which has %s free; enlarge it (for Docker, with --shm-size), or give a smaller %s",
		    format_size(needed).text, format_size(available).text,
		    plan->flight ? "--flight" : "--buffer-size");
}

static bool find_target(struct recording *recording, GError **error)
{
	const struct record_request *request = recording->request;

	if (!target_init(&recording->target, request->pid, error))
		return false;
	if (request->settings.waits && !recording->target.has_waits)
		return fail(error,
			    "process %d has not loaded the waits library; start it with "
			    "'threadline run --waits PROGRAM'",
			    request->pid);
	recording->plan.track = true;
	recording->plan.pid = recording->target.inner_pid;
	return true;
}

static bool find_daemon(struct recording *recording, GError **error)
{
	const char *own_home = recording->workspace.daemon_home;
	bool kernel = plan_kernel_events(&recording->plan);

	if (recording->request->pid)
		return target_connect(&recording->target, &recording->daemon, error);
	if (!recording->request->argv)
		return daemon_use_shared(&recording->daemon, daemon_default_home(), 0, error);

	bool isolated = isolation_available();

	isolation_create_futexes();
	if (daemon_can_be_private(kernel, isolated))
		return daemon_start_private(&recording->daemon, own_home, kernel, isolated, error);
	recording->plan.track = true;
	return daemon_use_shared(&recording->daemon, daemon_default_home(), 0, error) &&
	       doorbell_open(&recording->doorbell, own_home, error);
}

static bool claim_output(struct recording *recording, GError **error)
{
	recording->output = output_directory_claim(recording->request->directory, error);
	if (!recording->output)
		return false;
	recording->plan.directory = g_strdup(recording->output->path);
	if (!recording->plan.flight)
		disk_guard_init(&recording->disk, recording->output->path);
	return true;
}

static bool start_session(struct recording *recording, GError **error)
{
	struct plan *plan = &recording->plan;

	plan->session = workspace_session_name(&recording->workspace, recording->request->name);
	plan->url = g_strdup(recording->request->url);
	if (!workspace_note_session(&recording->workspace, &recording->daemon, plan->session,
				    error))
		return false;
	/* A relay that does not answer should not cost the earlier recording its place. */
	if (plan->url)
		return control_start(&recording->daemon, plan, error) &&
		       claim_output(recording, error);
	return claim_output(recording, error) && control_start(&recording->daemon, plan, error) &&
	       (!plan->flight || flight_set_up(recording, error));
}

static bool prepare_program(struct recording *recording, const char *path, char ***additions,
			    GError **error)
{
	g_autofree char *home = workspace_program_home(&recording->workspace);

	recording->spool = workspace_file(&recording->workspace, "spool");
	if (mkdir(recording->spool, 0700) != 0)
		return fail_errno(error, "cannot create %s", recording->spool);
	environment_add(additions, "LTTNG_HOME", home);
	environment_add(additions, "THREADLINE_SPOOL", recording->spool);
	if (recording->plan.flight)
		environment_add(additions, "THREADLINE_FLIGHT", "1");

	g_auto(GStrv) environment = environment_build(*additions);

	return family_prepare(&recording->family, path, recording->request->argv, environment,
			      &recording->signals, error);
}

static void start_sched(struct recording *recording)
{
	const struct settings *settings = &recording->request->settings;
	pid_t pid = recording->request->argv ? recording->family.program : recording->target.pid;
	g_autoptr(GError) cause = NULL;

	/* The kernel trace has the same switches, and readers would see each twice. */
	if (!settings->sched || list_has(plan_kernel_events(&recording->plan), "sched_switch"))
		return;
	recording->sched = sched_create(pid, settings_size(settings->flight, 0), &cause);
	if (!recording->sched)
		warning("recording without scheduling: %s", cause->message);
}

bool recording_set_up(struct recording *recording, GError **error)
{
	const struct record_request *request = recording->request;
	g_autofree char *path = NULL;
	g_auto(GStrv) additions = NULL;

	recording->snapshot_requests = -1;
	plan_recording(&recording->plan, &request->settings);
	if (request->argv &&
	    (!(path = program_find(request->argv[0], error)) ||
	     !(additions = environment_additions(&request->settings, &recording->plan, error))))
		return false;
	if (request->pid && !find_target(recording, error))
		return false;
	warn_before_recording(path);
	if (!check_kernel_right(recording, error) ||
	    !workspace_create(&recording->workspace, error) ||
	    !check_room(&recording->plan, error) || !find_daemon(recording, error) ||
	    !check_kernel_modules(recording, error) || !start_session(recording, error))
		return false;
	if (request->argv && !prepare_program(recording, path, &additions, error))
		return false;
	start_sched(recording);
	return true;
}

static bool write_sched(const struct recording *recording, const char *directory, GError **error)
{
	sched_collect(recording->sched);
	return recording->plan.flight ? sched_save(recording->sched, directory, error)
				      : sched_stream(recording->sched, directory, true, error);
}

static bool recover(const struct recording *recording, const char *directory, GError **error)
{
	struct aftermath aftermath = {
		.ends = (const struct process_end *) recording->family.ends->data,
		.end_count = recording->family.ends->len,
		.rings_rescued = recording->rings_released,
	};

	if (recording->rings_released)
		aftermath.ring_losses = rescue_packets(recording->workspace.daemon_home, directory);
	return spool_recover(recording->spool, directory, &aftermath, error);
}

bool recording_supplement(const struct recording *recording, const char *directory, GError **error)
{
	if (recording->spool && !recover(recording, directory, error))
		return false;
	return !recording->sched || write_sched(recording, directory, error);
}

void recording_release_daemon(struct recording *recording)
{
	const struct plan *plan = &recording->plan;

	trigger_stop(&recording->trigger);
	close_descriptor(&recording->snapshot_requests);
	doorbell_close(&recording->doorbell);
	if (recording->daemon.home && !recording->daemon.pid && plan->session)
		control_discard(&recording->daemon, plan->session);
	daemon_release(&recording->daemon, plan->url || plan_kernel_events(plan));
}

void recording_tear_down(struct recording *recording)
{
	recording_release_daemon(recording);
	family_deinit(&recording->family);
	g_clear_pointer(&recording->sched, sched_destroy);
	disk_guard_deinit(&recording->disk);
	g_clear_pointer(&recording->output, output_directory_destroy);
	workspace_remove(&recording->workspace);
	g_clear_pointer(&recording->spool, g_free);
	g_clear_pointer(&recording->ended_spools, g_ptr_array_unref);
	target_deinit(&recording->target);
	plan_deinit(&recording->plan);
}
