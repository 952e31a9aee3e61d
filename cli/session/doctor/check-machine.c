/* SPDX-License-Identifier: MIT */
/* Checks what a recording needs from the machine. */
#include "cli/os/files.h"
#include "cli/os/signals.h"
#include "cli/session/doctor/checks.h"
#include "cli/session/lttng/control.h"
#include "cli/session/lttng/isolation.h"
#include "cli/session/lttng/workspace.h"
#include "cli/session/plan/environment.h"
#include "cli/session/sample/sampler.h"
#include "cli/session/sched/scheduling.h"
#include "cli/util/text.h"
#include "lib/format/counter.h"

#include <string.h>
#include <unistd.h>

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
/* Room for the smallest default buffers of a few processes. */
#define SHM_PER_CPU (2u << 20)

static void clear_finding(void *finding)
{
	g_free(((struct finding *) finding)->text);
}

GArray *findings_create(void)
{
	GArray *findings = g_array_new(false, false, sizeof(struct finding));

	g_array_set_clear_func(findings, clear_finding);
	return findings;
}

void findings_add(GArray *findings, enum verdict verdict, const char *topic, const char *fix,
		  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding finding = { verdict, topic, g_strdup_vprintf(format, args), fix };
	va_end(args);
	g_array_append_val(findings, finding);
}

/* What a command prints on both of its streams, if it succeeds. */
static char *output_of(char **argv, char **environment)
{
	g_autofree char *out = NULL, *err = NULL;
	int status;

	if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
			  &status, NULL) ||
	    status != 0)
		return NULL;
	return g_strstrip(g_strconcat(out, err, NULL));
}

static bool check_version(GArray *findings)
{
	g_autofree char *version = output_of((char *[]){ DAEMON_PROGRAM, "--version", NULL }, NULL);

	if (!version)
		findings_add(findings, VERDICT_PROBLEM, "version", "install lttng-tools",
			     DAEMON_PROGRAM " is not in PATH");
	else if (!g_str_has_prefix(version, LTTNG_RELEASE "."))
		findings_add(findings, VERDICT_WARNING, "version",
			     "build Threadline again, after 'make clean'",
			     "lttng-tools %s; Threadline was built for " LTTNG_RELEASE, version);
	else
		findings_add(findings, VERDICT_OK, "version", NULL,
			     "Threadline " THREADLINE_VERSION ", lttng-tools %s", version);
	return version != NULL;
}

static void check_library(GArray *findings)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = library_find("libthreadline.so", &error);

	if (!path) {
		findings_add(findings, VERDICT_PROBLEM, "library", NULL, "%s", error->message);
		return;
	}

	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", path, true);

	environment = g_environ_setenv(environment, "LTTNG_UST_REGISTER_TIMEOUT", "0", true);

	g_autofree char *complaint = output_of((char *[]){ "true", NULL }, environment);

	if (complaint && !*complaint)
		findings_add(findings, VERDICT_OK, "library", NULL, "%s loads", path);
	else
		findings_add(findings, VERDICT_PROBLEM, "library",
			     "install lttng-ust " LTTNG_RELEASE
			     " and liburcu, then run 'make' again",
			     "%s does not load%s%s", path, complaint ? ": " : "",
			     complaint ? complaint : "");
}

static void check_clock(GArray *findings)
{
	g_autofree char *source = read_first_line(CLOCK_SOURCE);

	if (g_strcmp0(source, COUNTER_CLOCK_SOURCE) == 0)
		findings_add(findings, VERDICT_OK, "clock", NULL,
			     "the clock source is %s, so calls are timed by the cycle counter",
			     source);
	else
		findings_add(findings, VERDICT_WARNING, "clock",
			     "if available_clocksource lists " COUNTER_CLOCK_SOURCE
			     ", write that to " CLOCK_SOURCE,
			     "the clock source is %s, so each call costs two slower clock readings",
			     source ? source : "unknown");
}

static void check_shared_memory(GArray *findings)
{
	if (access("/dev/shm", W_OK) != 0) {
		findings_add(findings, VERDICT_PROBLEM, "shared memory",
			     "mount -t tmpfs -o mode=1777 tmpfs /dev/shm",
			     "/dev/shm is not writable, and LTTng keeps its buffers there");
		return;
	}

	uint64_t available = shared_memory_free();

	if (available < SHM_PER_CPU * (uint64_t) sysconf(_SC_NPROCESSORS_CONF))
		findings_add(
			findings, VERDICT_WARNING, "shared memory",
			"mount -o remount,size=1G /dev/shm; for Docker, --shm-size=1g",
			"/dev/shm has only %s free, and each traced process needs buffers there",
			format_size(available).text);
	else
		findings_add(findings, VERDICT_OK, "shared memory", NULL, "/dev/shm has %s free",
			     available < UINT64_MAX ? format_size(available).text : "all memory");
}

static bool try_session(struct workspace *workspace, struct daemon *daemon, GError **error)
{
	bool isolated = isolation_available();
	g_auto(Plan) plan = { .track = true };

	if (!workspace_create(workspace, error))
		return false;
	if (daemon_can_be_private(false, isolated)
		    ? !daemon_start_private(daemon, workspace->daemon_home, getuid() == 0, isolated,
					    error)
		    : !daemon_use_shared(daemon, daemon_default_home(), 0, error))
		return false;
	plan_dump(&plan);
	plan.session = workspace_session_name(workspace, NULL);
	plan.directory = workspace_file(workspace, "trial");

	bool works = control_start(daemon, &plan, error) && control_finish(daemon, &plan, error);

	control_discard(daemon, plan.session);
	return works;
}

static void check_kernel(GArray *findings, const struct daemon *own)
{
	const struct daemon roots = { .home = "/nonexistent" };
	g_autoptr(GError) error = NULL;

	if (getuid() != 0 && !daemon_of_root_takes_requests())
		findings_add(findings, VERDICT_NOTE, "kernel", SCHED_SUGGESTION,
			     "no --kernel: " KERNEL_RIGHT_MISSING);
	else if (!control_probe_kernel(getuid() == 0 ? own : &roots, &error))
		findings_add(findings, VERDICT_NOTE, "kernel", SCHED_SUGGESTION, "no --kernel: %s",
			     error->message);
	else
		findings_add(findings, VERDICT_OK, "kernel", NULL,
			     "lttng-modules is loaded, so --kernel works");
}

static void check_daemon(GArray *findings)
{
	struct workspace workspace = { 0 };
	struct daemon daemon = { 0 };
	struct signals signals;
	g_autoptr(GError) error = NULL;

	if (signals_init(&signals, &error) && try_session(&workspace, &daemon, &error)) {
		findings_add(findings, VERDICT_OK, "daemon", NULL, "%s",
			     daemon.pid ? "a private session daemon starts, and runs a session"
					: "the shared session daemon runs a session");
		check_kernel(findings, &daemon);
	} else {
		findings_add(findings, VERDICT_PROBLEM, "daemon",
			     "run '" DAEMON_PROGRAM " -vv' to see what it lacks", "%s",
			     error->message);
	}
	daemon_release(&daemon, getuid() == 0 && access("/proc/lttng", F_OK) == 0);
	workspace_remove(&workspace);
	signals_deinit(&signals);
}

static void check_perf(GArray *findings)
{
	g_autoptr(GError) error = NULL;

	if (!sched_check(&error))
		findings_add(findings, VERDICT_NOTE, "perf", NULL, "no --sched and no --sample: %s",
			     error->message);
	else if (!sampler_check(DEFAULT_SAMPLE_RATE, &error))
		findings_add(findings, VERDICT_NOTE, "perf", NULL,
			     "--sched works, but no --sample: %s", error->message);
	else
		findings_add(findings, VERDICT_OK, "perf", NULL,
			     "perf events are allowed, so --sched works, and --sample%s",
			     sampler_sees_kernel()
				     ? ""
				     : ", though not of time in the kernel "
				       "unless kernel.perf_event_paranoid is 1 or less");
}

bool check_machine(GArray *findings)
{
	bool has_daemon = check_version(findings);

	check_library(findings);
	check_shared_memory(findings);
	check_clock(findings);
	if (has_daemon)
		check_daemon(findings);
	check_perf(findings);
	for (guint i = 0; i < findings->len; i++)
		if (g_array_index(findings, struct finding, i).verdict == VERDICT_PROBLEM)
			return false;
	return true;
}

void warn_before_recording(const char *path, bool sampled)
{
	g_autoptr(GArray) findings = findings_create();

	check_shared_memory(findings);
	check_clock(findings);
	if (path)
		check_loading(findings, path);
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = &g_array_index(findings, struct finding, i);

		/* A static program is what samples are for. */
		if (sampled && strcmp(finding->topic, "linking") == 0)
			continue;
		if (finding->verdict >= VERDICT_WARNING)
			warning("%s; %s", finding->text, finding->fix);
	}
}
