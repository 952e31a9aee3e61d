/* SPDX-License-Identifier: MIT */
/* The traces that the recorder writes itself, beside LTTng's: scheduling and samples. */
#include "cli/session/recording.h"
#include "cli/session/sample/sampler.h"
#include "cli/session/sched/scheduling.h"

bool side_check(const struct settings *settings, GError **error)
{
	if (!settings->sample || sampler_check(settings_sample_rate(settings), error))
		return true;
	g_prefix_error(error, "cannot sample: ");
	return false;
}

static pid_t subject_of(const struct recording *recording)
{
	return recording->request->argv ? recording->family.program : recording->target.pid;
}

static void start_sched(struct recording *recording)
{
	const struct settings *settings = &recording->request->settings;
	g_autoptr(GError) cause = NULL;

	/* The kernel trace has the same switches, and readers would see each twice. */
	if (!settings->sched || list_has(plan_kernel_events(&recording->plan), "sched_switch"))
		return;
	recording->sched =
		sched_create(subject_of(recording), settings_size(settings->flight, 0), &cause);
	if (!recording->sched)
		warning("recording without scheduling: %s", cause->message);
}

bool side_start(struct recording *recording, GError **error)
{
	const struct settings *settings = &recording->request->settings;
	const struct sampling sampling = { .rate = settings_sample_rate(settings),
					   .pid = subject_of(recording),
					   .from_exec = recording->request->argv,
					   .keep = settings_size(settings->flight, 0) };

	/* Its rings come first, as they need more of the memory that may be locked. */
	if (settings->sample && !(recording->sampler = sampler_create(&sampling, error))) {
		g_prefix_error(error, "cannot sample: ");
		return false;
	}
	start_sched(recording);
	return true;
}

int side_descriptor(const struct recording *recording)
{
	return recording->sched ? sched_descriptor(recording->sched) : -1;
}

void side_collect(struct recording *recording)
{
	if (recording->sched)
		sched_collect(recording->sched);
	if (recording->sampler)
		sampler_collect(recording->sampler);
}

void side_stop_sampling(struct recording *recording)
{
	if (recording->sampler)
		sampler_stop(recording->sampler);
}

bool side_stream(struct recording *recording, bool last, GError **error)
{
	const char *directory = recording->output->path;

	side_collect(recording);
	return recording->plan.flight ||
	       ((!recording->sched || sched_stream(recording->sched, directory, last, error)) &&
		(!recording->sampler || sampler_stream(recording->sampler, directory, error)));
}

bool side_save(struct recording *recording, const char *directory, GError **error)
{
	return (!recording->sched || sched_save(recording->sched, directory, error)) &&
	       (!recording->sampler || sampler_save(recording->sampler, directory, error));
}

void side_end(struct recording *recording)
{
	g_clear_pointer(&recording->sched, sched_destroy);
	g_clear_pointer(&recording->sampler, sampler_destroy);
}
