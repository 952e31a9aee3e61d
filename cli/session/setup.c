/* SPDX-License-Identifier: MIT */
/* Puts a recording together, and takes it apart. */
#include "cli/os/files.h"
#include "cli/os/limits.h"
#include "cli/os/program.h"
#include "cli/session/doctor/checks.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/isolation.h"
#include "cli/session/plan/environment.h"
#include "cli/session/recording.h"
#include "cli/util/text.h"
#include "lib/format/spool.h"

#include <unistd.h>

/* Its control block, a program, that program after an exec, and a child. */
#define SMALLEST_SPOOL (4 * SPOOL_EXTENT_SIZE)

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

/* LTTng's rings and the spool are files too. */
static bool check_file_limit(const struct plan *plan, GError **error)
{
	const struct channel_plan *channel = &plan->channels[0];
	uint64_t needed = MAX(channel->subbuffer_size * (channel->subbuffer_count + 2),
			      plan->collected ? SMALLEST_SPOOL : 0);

	return needed <= file_size_limit() ||
	       fail(error, "the buffers need files of %s, and 'ulimit -f' allows %s; raise it",
		    format_size(needed).text, format_size(file_size_limit()).text);
}

static bool find_target(struct recording *recording, GError **error)
{
	const struct record_request *request = recording->request;

	if (!target_init(&recording->target, request->pid, error))
		return false;
	if (recording->target.is_spooled)
		return fail(
			error,
			"process %d was started by 'threadline record', whose recording can be "
			"read while it is written; to attach, start it with 'threadline run PROGRAM'",
			request->pid);
	if (request->settings.waits && !recording->target.has_waits)
		return fail(error,
			    "process %d has not loaded the waits library; start it with "
			    "'threadline run --waits PROGRAM'",
			    request->pid);
	recording->plan.track = true;
	recording->plan.pid = recording->target.inner_pid;
	return true;
}

static bool offer_filters(struct recording *recording, GError **error)
{
	g_auto(GStrv) items = NULL;

	environment_add_filters(&items, &recording->request->settings);
	return late_filters_open(&recording->filters, &recording->workspace, items, error) &&
	       late_filters_offer(&recording->filters, recording->target.inner_pid, error);
}

static bool check_filters_taken(const struct recording *recording, GError **error)
{
	return late_filters_await(&recording->filters) ||
	       fail(error,
		    "process %d did not take the filters: another session records its calls, it "
		    "runs under --light, or its library is older than this command; end that "
		    "session, or record without filters",
		    recording->target.pid);
}

static bool find_daemon(struct recording *recording, GError **error)
{
	const char *own_home = recording->workspace.daemon_home;
	bool kernel = plan_kernel_events(&recording->plan);

	if (recording->request->pid)
		return offer_filters(recording, error) &&
		       target_connect(&recording->target, &recording->daemon, error) &&
		       doorbell_open_for_children(
			       &recording->doorbell, recording->target.pid,
			       recording->plan.flight ? 0 : plan_shared_memory(&recording->plan),
			       &recording->filters, error);
	if (!recording->request->argv) {
		if (!daemon_use_shared(&recording->daemon, daemon_default_home(), 0, error))
			return false;
		doorbell_open_for_everyone(&recording->doorbell);
		return true;
	}

	bool isolated = isolation_available();

	isolation_create_futexes();
	if (daemon_can_be_private(kernel, isolated))
		return check_task_limit(error) &&
		       daemon_start_private(&recording->daemon, own_home, kernel, isolated, error);
	recording->plan.track = true;
	return daemon_use_shared(&recording->daemon, daemon_default_home(), 0, error) &&
	       (!recording->plan.has_applications ||
		doorbell_open(&recording->doorbell, own_home, error));
}

static bool start_collector(struct recording *recording, char ***additions, GError **error)
{
	struct plan *plan = &recording->plan;
	g_autofree char *path =
		g_build_filename(workspace_public_directory(&recording->workspace), "spool", NULL);
	const struct collector_settings settings = { .lossy = recording->request->settings.lossy,
						     .flight = plan->flight,
						     .sends_names = recording->request->url != NULL,
						     .ring_count = plan_collector_rings(plan),
						     .ring_stride =
							     plan->channels[0].subbuffer_size };

	environment_add(additions, SPOOL_VARIABLE, path);
	if (!collector_start(&recording->collector, path, recording->daemon.home, &settings, error))
		return false;
	plan->pid = recording->collector.pid;
	return true;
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
		       claim_output(recording, error) && snapshots_set_up(recording, error);
	return claim_output(recording, error) && control_start(&recording->daemon, plan, error) &&
	       snapshots_set_up(recording, error);
}

static bool prepare_program(struct recording *recording, const char *path, char ***additions,
			    GError **error)
{
	if (recording->plan.has_applications)
		environment_add(additions, "LTTNG_HOME",
				workspace_program_home(&recording->workspace));
	if (recording->plan.flight)
		environment_add(additions, "THREADLINE_FLIGHT", "1");

	g_auto(GStrv) environment = environment_build(*additions);

	if (recording->plan.has_applications)
		environment = g_environ_unsetenv(environment, APPLICATION_PATH_VARIABLE);
	return family_prepare(&recording->family, path, recording->request->argv, environment,
			      &recording->signals, error);
}

/* Samples need neither the library nor LTTng. */
static bool wants_only_samples(const struct record_request *request)
{
	const struct settings *settings = &request->settings;

	return request->pid && settings->sample && !settings->waits && !settings->direct &&
	       !settings->ust && !settings->kernel && !settings->jul && !request->url &&
	       !target_takes_sessions(request->pid);
}

static bool set_up_without_lttng(struct recording *recording, GError **error)
{
	recording->without_lttng = true;
	return target_find(&recording->target, recording->request->pid, error) &&
	       workspace_create(&recording->workspace, error) && side_start(recording, error) &&
	       claim_output(recording, error) && snapshots_set_up(recording, error);
}

static bool set_up(struct recording *recording, GError **error)
{
	const struct record_request *request = recording->request;
	g_autofree char *path = NULL;
	g_auto(GStrv) additions = NULL;

	recording->snapshot_requests = -1;
	plan_recording(&recording->plan, &request->settings,
		       request->argv && !request->without_collector);
	if (request->argv &&
	    (!(path = program_find(request->argv[0], error)) ||
	     !(additions = environment_additions(&request->settings, &recording->plan, error))))
		return false;
	if (!side_check(&request->settings, error))
		return false;
	if (wants_only_samples(request))
		return set_up_without_lttng(recording, error);
	if (request->pid && !find_target(recording, error))
		return false;
	if (!request->is_trial)
		warn_before_recording(path, request->settings.sample);
	if (!check_kernel_right(recording, error) ||
	    !workspace_create(&recording->workspace, error) ||
	    !check_room(&recording->plan, error) || !check_file_limit(&recording->plan, error) ||
	    !find_daemon(recording, error) || !check_kernel_modules(recording, error) ||
	    (recording->plan.collected && !start_collector(recording, &additions, error)) ||
	    !start_session(recording, error) || !check_filters_taken(recording, error))
		return false;
	if (request->argv && !prepare_program(recording, path, &additions, error))
		return false;
	return side_start(recording, error);
}

bool recording_set_up(struct recording *recording, GError **error)
{
	if (set_up(recording, error))
		return true;
	blame_task_limit(error);
	return false;
}

void recording_release_daemon(struct recording *recording)
{
	const struct plan *plan = &recording->plan;

	collector_stop(&recording->collector);
	trigger_stop(&recording->trigger);
	close_descriptor(&recording->snapshot_requests);
	doorbell_close(&recording->doorbell);
	late_filters_close(&recording->filters);
	if (recording->daemon.home && !recording->daemon.pid && plan->session)
		control_discard(&recording->daemon, plan->session);
	daemon_release(&recording->daemon, plan->url || plan_kernel_events(plan));
}

void recording_tear_down(struct recording *recording)
{
	recording_release_daemon(recording);
	family_deinit(&recording->family);
	side_end(recording);
	disk_guard_deinit(&recording->disk);
	g_clear_pointer(&recording->output, output_directory_destroy);
	workspace_remove(&recording->workspace);
	target_deinit(&recording->target);
	plan_deinit(&recording->plan);
}
