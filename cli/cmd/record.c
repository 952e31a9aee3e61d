/* SPDX-License-Identifier: MIT */
/* threadline record: runs a program in an LTTng session, or attaches one to a running process. */
#include "cli/cmd/closing.h"
#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/session/doctor/check-patching.h"
#include "cli/session/doctor/check-patterns.h"
#include "cli/session/lttng/target.h"
#include "cli/session/plan/profiles.h"
#include "cli/session/plan/script.h"
#include "cli/session/recorder.h"
#include "cli/symbols/running.h"
#include "cli/util/text.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define KERNEL_PROFILE "control_flow"
/* LTTng has room for 254 characters, with our ending and its date. */
#define MAX_NAME_LENGTH 128

struct options {
	struct record_request request;
	char *pid, *duration, *list_profile;
	char **profiles, **events;
	gboolean kernel, all, stateless, list_profiles, dry_run, verbose;
};

static void options_deinit(struct options *options)
{
	settings_deinit(&options->request.settings);
	g_free(options->request.directory);
	g_free(options->request.name);
	g_free(options->request.url);
	g_free(options->pid);
	g_free(options->duration);
	g_free(options->list_profile);
	g_strfreev(options->profiles);
	g_strfreev(options->events);
}

static void add_recording_options(struct options *options, GOptionContext *context)
{
	struct settings *settings = &options->request.settings;
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->request.directory,
		  "Write to DIR (default: " DEFAULT_TRACE "); an earlier one moves to DIR.old",
		  "DIR" },
		{ "pid", 0, 0, G_OPTION_ARG_FILENAME, &options->pid,
		  "Record a running process and its new children; it needs the library, or --sample",
		  "PID" },
		{ "duration", 0, 0, G_OPTION_ARG_FILENAME, &options->duration,
		  "End the recording after T; the program goes on", "T" },
		{ "direct", 0, 0, G_OPTION_ARG_NONE, &settings->direct,
		  "Write an LTTng event for each entry and exit: slower, but any CTF viewer reads it",
		  NULL },
		{ "lossy", 0, 0, G_OPTION_ARG_NONE, &settings->lossy,
		  "When a buffer is full, drop and count calls instead of waiting", NULL },
		{ "buffer-size", 0, 0, G_OPTION_ARG_FILENAME, &settings->buffer_size,
		  "LTTng's buffer for each CPU (default: up to 4M)", "SIZE" },
		{ "flight", 0, 0, G_OPTION_ARG_FILENAME, &settings->flight,
		  "Keep only the latest SIZE of calls in memory, and save that at the end",
		  "SIZE" },
		{ "trigger-slow", 0, 0, G_OPTION_ARG_FILENAME, &settings->trigger_slow,
		  "With --flight, save DIR.slow-N when a matching call takes longer than T",
		  "GLOB:T" },
		{ "sample", 0, 0, G_OPTION_ARG_NONE, &settings->sample,
		  "Sample the stacks of running threads; needs no rebuild and no library", NULL },
		{ "sample-rate", 0, 0, G_OPTION_ARG_FILENAME, &settings->sample_rate,
		  "Samples for each second of a thread's CPU time (default: " G_STRINGIFY(
			  DEFAULT_SAMPLE_RATE) ")",
		  "HZ" },
		{ "sched", 0, 0, G_OPTION_ARG_NONE, &settings->sched,
		  "Record when and where each thread runs; needs no modules and no root", NULL },
		{ "kernel", 0, 0, G_OPTION_ARG_NONE, &options->kernel,
		  "Add an LTTng kernel trace; needs lttng-modules, and root or the tracing group",
		  NULL },
		{ "url", 0, 0, G_OPTION_ARG_FILENAME, &options->request.url,
		  "Stream to the lttng-relayd at net://HOST[:CONTROL_PORT[:DATA_PORT]]", "URL" },
		{ 0 },
	};

	g_option_context_add_main_entries(context, entries, NULL);
}

static void add_profile_options(struct options *options, GOptionContext *context)
{
	const GOptionEntry entries[] = {
		{ "event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->events,
		  "Also record these tracepoints of the program's own", "GLOB,..." },
		{ "enable-profile", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->profiles,
		  "Take events and settings from these profiles, given by name or path", "A,B" },
		{ "list-profiles", 0, 0, G_OPTION_ARG_NONE, &options->list_profiles,
		  "List the profiles, and where they are looked for", NULL },
		{ "list-profile", 0, 0, G_OPTION_ARG_FILENAME, &options->list_profile,
		  "Show all that these profiles enable", "A,B" },
		{ "all", 'a', 0, G_OPTION_ARG_NONE, &options->all,
		  "Record every user-space event, and every kernel event if that is possible",
		  NULL },
		{ "stateless", 0, 0, G_OPTION_ARG_NONE, &options->stateless,
		  "Add pid, tid and procname to each kernel event", NULL },
		{ "name", 0, 0, G_OPTION_ARG_FILENAME, &options->request.name,
		  "Name the session, and make NAME.trace the default DIR", "NAME" },
		{ "dry-run", 'n', 0, G_OPTION_ARG_NONE, &options->dry_run,
		  "Print a shell script of plain lttng commands, and record nothing", NULL },
		{ "verbose", 'v', 0, G_OPTION_ARG_NONE, &options->verbose,
		  "Print that script on standard error, and record", NULL },
		{ 0 },
	};

	g_option_context_add_main_entries(context, entries, NULL);
}

static void add_split(char ***list, char *const *arguments)
{
	for (; arguments && *arguments; arguments++) {
		g_auto(GStrv) items = g_strsplit(*arguments, ",", -1);

		list_add_all(list, items);
	}
}

static bool gather_settings(struct options *options, GError **error)
{
	struct settings *settings = &options->request.settings;
	g_auto(GStrv) profiles = NULL;

	add_split(&settings->own_events, options->events);
	list_add_all(&settings->ust, settings->own_events);
	add_split(&profiles, options->profiles);
	if (!profiles_apply(settings, profiles, error) ||
	    (options->kernel &&
	     !profiles_apply(settings, (char *[]){ KERNEL_PROFILE, NULL }, error)))
		return false;
	if (options->all) {
		options->request.kernel_optional = !settings->kernel;
		list_add(&settings->ust, "*");
		list_add_all(&settings->kernel, (char *[]){ "*", "syscall", NULL });
	}
	/* Without the switches, nothing else says whose event it is. */
	if (options->stateless || !(list_has(settings->kernel, "sched_switch") || options->all))
		list_add_all(&settings->kernel_contexts,
			     (char *[]){ "pid", "tid", "procname", NULL });
	return settings_check(settings, error);
}

static bool check_subject(const struct record_request *request, GError **error)
{
	const struct settings *settings = &request->settings;

	if (request->pid && request->argv)
		return fail_usage(error, "give either --pid or a program, not both");
	if (request->argv)
		return true;
	if (settings_change_code(settings))
		return fail_usage(
			error, "functions are patched when a program starts; give that option to "
			       "'threadline run', or use --sample on a running program");
	if (settings->light)
		return fail_usage(
			error, "--light is set when a program starts; give it to 'threadline run'");
	if ((settings_have_filters(settings) || settings->trigger_slow) && !request->pid)
		return fail_usage(error, "filters and --trigger-slow need a program or --pid");
	if (settings->sched && !request->pid)
		return fail_usage(error, "--sched needs a program or --pid; --kernel covers the "
					 "whole machine");
	if (settings->sample && !request->pid)
		return fail_usage(error, "--sample needs a program or --pid");
	if (settings->preload)
		warning("the profile's preloads are left out, as no program is started");
	return true;
}

static bool check_destination(struct record_request *request, GError **error)
{
	const char *name = request->name, *url = request->url;

	if (name && (!g_ascii_isalnum(*name) || strlen(name) > MAX_NAME_LENGTH ||
		     name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+")]))
		return fail_usage(
			error, "--name needs a word of letters, digits and ._-+, not '%s'", name);
	if (url && !g_regex_match_simple("^net6?://[^/:]", url, 0, 0))
		return fail_usage(error, "--url needs net://HOST, not '%s'", url);
	if (url && request->settings.flight)
		return fail_usage(error,
				  "--flight saves to a directory, so it cannot go with --url");
	if (!request->directory)
		request->directory =
			name ? g_strconcat(name, ".trace", NULL) : g_strdup(DEFAULT_TRACE);
	return true;
}

static bool complete_request(struct options *options, GError **error)
{
	struct record_request *request = &options->request;

	if (options->pid && !parse_pid(options->pid, &request->pid, error))
		return false;
	if (options->duration &&
	    !parse_duration("--duration", options->duration, &request->duration_ns, error))
		return false;
	if (options->duration && request->duration_ns <= 0)
		return fail_usage(error, "--duration must be more than 0");
	if (!gather_settings(options, error) || !check_subject(request, error))
		return false;
	if (options->dry_run && request->pid &&
	    (settings_have_filters(&request->settings) || request->settings.trigger_slow))
		return fail_usage(
			error,
			"plain lttng commands cannot give filters or --trigger-slow to a running process; for --dry-run, give filters to 'threadline run'");
	return check_destination(request, error);
}

static bool print_script(const struct record_request *request, FILE *out, GError **error)
{
	g_autofree char *script = script_for(request, error);

	if (script)
		fputs(script, out);
	return script != NULL;
}

static void close_slow_snapshot(const char *directory)
{
	notice("a call was slow; saved the recent past in %s", directory);
	close_recording(directory, NULL, NULL, false);
}

static int record(struct record_request *request, GError **error)
{
	struct record_result result = { 0 };
	/* With no collector to stream them, they are taken while the process still runs. */
	g_autoptr(GHashTable) names =
		request->url && request->pid ? running_symbols(request->pid) : NULL;

	request->snapshot_saved = close_slow_snapshot;

	bool whole = recorder_run(request, &result, error);

	/* The terminal may be gone by now, and the program's status must still get through. */
	signal(SIGPIPE, SIG_IGN);
	if (result.saved && request->url)
		close_streamed(request, names, whole);
	else if (result.saved &&
		 !close_recording(request->directory, &request->settings, &result, !whole))
		return fail(error,
			    "LTTng did not record all that it was given; see 'threadline doctor'");
	return result.exit_status;
}

static int act(struct options *options, GError **error)
{
	struct record_request *request = &options->request;
	g_auto(GStrv) listed = NULL;

	if (options->list_profiles)
		profiles_print_all();
	add_split(&listed, (char *[]){ options->list_profile, NULL });
	for (char **name = listed; name && *name; name++)
		if (!profiles_print_one(*name, error))
			return STATUS_FAILED;
	if (options->list_profiles || options->list_profile)
		return STATUS_DONE;
	if (!complete_request(options, error) ||
	    (request->argv && !check_patching(&request->settings, request->argv[0], error)))
		return STATUS_FAILED;
	check_patterns(&request->settings, request->argv ? request->argv[0] : NULL, request->pid);
	if ((options->dry_run || options->verbose) &&
	    !print_script(request, options->dry_run ? stdout : stderr, error))
		return STATUS_FAILED;
	return options->dry_run ? STATUS_DONE : record(request, error);
}

static int run(int argc, char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[--] [PROGRAM [ARG]...]");
	struct options options = { 0 };
	int status = STATUS_USAGE;

	g_option_context_set_summary(
		context,
		"Run PROGRAM in an LTTng session, and record its threads and calls and those of every\n"
		"process that it starts. With --pid, record a running process instead. With neither,\n"
		"record all that the session daemon knows, until Ctrl-C.");
	g_option_context_set_description(
		context,
		"T is a number with a unit, such as 250us or 1.5s; SIZE is like 64M.\n"
		"The exit status is the program's, or 125 if recording failed, 126 if the\n"
		"program cannot be run and 127 if it was not found.");
	g_option_context_set_strict_posix(context, true);
	add_recording_options(&options, context);
	settings_add_library_options(&options.request.settings, context);
	add_profile_options(&options, context);
	if (command_parse(context, &argc, &argv, error)) {
		options.request.argv = argc > 1 ? argv + 1 : NULL;
		status = act(&options, error);
	}
	/* 1 could be the program's own status. */
	if (*error && ((*error)->domain != THREADLINE_ERROR || (*error)->code == STATUS_FAILED)) {
		(*error)->domain = THREADLINE_ERROR;
		(*error)->code = options.request.argv ? STATUS_OWN_FAILURE : STATUS_FAILED;
	}
	options_deinit(&options);
	return status;
}

const struct command cmd_record = { "record", "Record a program, or a running process", run };
