/* SPDX-License-Identifier: MIT */
/* One recording, from the start of its daemon to the last byte on disk. */
#include "cli/session/recorder.h"

#include "cli/session/control.h"
#include "cli/session/environment.h"
#include "cli/session/family.h"
#include "cli/session/isolation.h"
#include "cli/session/program.h"
#include "cli/session/system.h"
#include "cli/session/workspace.h"
#include "cli/util/output.h"
#include "cli/util/text.h"

#include <poll.h>
#include <sys/stat.h>

struct recorder {
	const struct record_request *request;
	struct plan plan;
	struct signals signals;
	struct workspace workspace;
	struct daemon daemon;
	struct output_directory *output;
	struct family family;
};

static bool start(struct recorder *recorder, GError **error)
{
	const struct record_request *request = recorder->request;
	g_autofree char *path = program_find(request->argv[0], error);

	plan_recording(&recorder->plan, &request->settings);

	g_auto(GStrv) additions =
		path ? environment_additions(&request->settings, &recorder->plan, error) : NULL;

	if (!additions || !workspace_create(&recorder->workspace, error) ||
	    !daemon_start_private(&recorder->daemon, recorder->workspace.path, false,
				  isolation_available(), error) ||
	    !(recorder->output = output_directory_claim(request->directory, error)))
		return false;
	recorder->plan.session = g_strconcat("threadline-", recorder->workspace.id, NULL);
	recorder->plan.directory = g_strdup(recorder->output->path);

	g_autofree char *spool = workspace_file(&recorder->workspace, "spool");

	mkdir(spool, 0700);
	environment_add(&additions, "THREADLINE_SPOOL", spool);
	environment_add(&additions, "LTTNG_HOME", recorder->daemon.home);

	g_auto(GStrv) environment = environment_build(additions);

	return control_start(&recorder->daemon, &recorder->plan, error) &&
	       family_prepare(&recorder->family, path, request->argv, environment,
			      &recorder->signals, error);
}

static void follow(struct recorder *recorder)
{
	struct signalfd_siginfo info;
	bool announced = false;

	family_release(&recorder->family);
	for (;;) {
		poll(&(struct pollfd){ recorder->signals.fd, POLLIN, 0 }, 1, -1);
		while (signals_next(&recorder->signals, &info))
			if (info.ssi_signo != SIGCHLD)
				family_forward(&recorder->family, &info);
		family_reap(&recorder->family, 0);
		if (!recorder->family.program_ended)
			continue;

		g_autoptr(GArray) survivors = family_survivors(&recorder->family);

		if (survivors->len == 0)
			return;
		if (!announced)
			notice("the program has ended; waiting for the processes that it left");
		announced = true;
	}
}

bool recorder_run(const struct record_request *request, int *exit_status, GError **error)
{
	struct recorder recorder = { .request = request };
	bool done = signals_init(&recorder.signals, error) && start(&recorder, error);

	if (done) {
		follow(&recorder);
		*exit_status = family_exit_status(&recorder.family);
		done = control_finish(&recorder.daemon, &recorder.plan, error);
		output_directory_commit(recorder.output, NULL);
		notice("%s in %s", format_size(tree_size(request->directory)).text,
		       request->directory);
	}
	family_deinit(&recorder.family);
	daemon_release(&recorder.daemon, false);
	g_clear_pointer(&recorder.output, output_directory_destroy);
	workspace_remove(&recorder.workspace);
	plan_deinit(&recorder.plan);
	signals_deinit(&recorder.signals);
	return done;
}
