/* SPDX-License-Identifier: MIT */
/* A recording as a POSIX shell script of plain lttng(1) commands. */
#include "cli/session/plan/script.h"

#include "cli/os/program.h"
#include "cli/session/plan/environment.h"
#include "cli/session/plan/lttng-version.h"
#include "cli/util/nanoseconds.h"
#include "cli/util/shell.h"

#include <inttypes.h>
#include <string.h>

/* PREFIX is the script's own text, and TEXT is someone else's. */
static void append_word(GString *out, const char *prefix, const char *text)
{
	g_autofree char *word = shell_word(text);

	g_string_append(out, prefix);
	g_string_append(out, word);
}

static void append_command(GString *out, const char *command, const struct channel_plan *channel)
{
	g_string_append_printf(out, "lttng %s --session=\"$session\" %s", command,
			       channel->kernel ? "--kernel" : "--userspace");
}

static void append_event(GString *out, const struct channel_plan *channel, const char *event)
{
	g_auto(GStrv) exclusions = plan_exclusions(channel, event);
	g_autofree char *excluded = exclusions ? g_strjoinv(",", exclusions) : NULL;

	append_command(out, "enable-event", channel);
	append_word(out, " --channel=", channel->name);
	if (channel->kernel && strcmp(event, ALL_SYSCALLS) == 0)
		g_string_append(out, " --syscall --all");
	else
		append_word(out, " ", event);
	if (excluded)
		append_word(out, " --exclude=", excluded);
	g_string_append_c(out, '\n');
}

static void append_channel(GString *out, const struct plan *plan,
			   const struct channel_plan *channel)
{
	append_command(out, "enable-channel", channel);
	if (!channel->kernel)
		g_string_append(out, plan->flight ? " --buffers-uid" : " --buffers-pid");
	g_string_append_printf(out, " --subbuf-size=%" PRIu64 " --num-subbuf=%" PRIu64,
			       channel->subbuffer_size, channel->subbuffer_count);
	if (channel->switch_timer_us)
		g_string_append_printf(out, " --switch-timer=%u", channel->switch_timer_us);
	if (channel->blocking_timeout_us)
		g_string_append_printf(out, " --blocking-timeout=%" PRId64,
				       channel->blocking_timeout_us);
	g_string_append_printf(out, " %s\n", channel->name);
	if (channel->contexts) {
		append_command(out, "add-context", channel);
		append_word(out, " --channel=", channel->name);
		for (char **context = channel->contexts; *context; context++)
			append_word(out, " --type=", *context);
		g_string_append_c(out, '\n');
	}
	for (char **event = channel->events; event && *event; event++)
		append_event(out, channel, *event);
}

static void append_creation(GString *out, const struct record_request *request,
			    const struct plan *plan)
{
	append_word(out, "session=", request->name ? request->name : "threadline");
	g_string_append(out, "-$$\n");
	if (request->url) {
		append_word(out, "lttng create \"$session\" --set-url=", request->url);
	} else {
		append_word(out, "output=", request->directory);
		g_string_append_printf(
			out,
			"\nif [ -e \"$output\" ] && [ -n \"$(ls -A -- \"$output\")\" ]; then\n"
			"\tprintf '%%s is not empty\\n' \"$output\"\n"
			"\texit 125\n"
			"fi\n"
			"lttng create \"$session\"%s --output=\"$output\"",
			plan->flight ? " --snapshot" : "");
	}
	if (LTTNG_HAS_TRACE_FORMATS)
		g_string_append(out, " --trace-format=ctf-1.8");
	g_string_append_printf(
		out, "\ntrap 'lttng destroy \"$session\"%s' EXIT\n",
		request->settings.trigger_slow ? "; lttng remove-trigger \"$session\"" : "");
}

static void append_session(GString *out, const struct record_request *request,
			   const struct plan *plan)
{
	append_creation(out, request, plan);
	for (size_t i = 0; i < plan->channel_count; i++)
		append_channel(out, plan, &plan->channels[i]);
	if (plan->metadata.name)
		append_channel(out, plan, &plan->metadata);
	for (char **logger = plan->jul; logger && *logger; logger++) {
		append_word(out, "lttng enable-event --session=\"$session\" --jul ", *logger);
		g_string_append_c(out, '\n');
	}
	if (request->pid)
		g_string_append_printf(out,
				       "lttng track --session=\"$session\" --userspace --vpid=%d\n",
				       request->pid);
	if (request->settings.trigger_slow)
		g_string_append(out, "lttng add-trigger --name=\"$session\" "
				     "--condition=event-rule-matches --type=user "
				     "--name=" SLOW_CALL_EVENT
				     " --action=snapshot-session \"$session\"\n");
	g_string_append(out, "lttng start \"$session\"\n\n");
}

static bool append_program(GString *out, const struct record_request *request,
			   const struct plan *plan, GError **error)
{
	g_auto(GStrv) additions = environment_additions(&request->settings, plan, error);
	/* By its path, lest the shell take it for a builtin or a keyword. */
	g_autofree char *path = program_find(request->argv[0], NULL);

	for (char **addition = additions; addition && *addition; addition++) {
		g_auto(GStrv) parts = g_strsplit(*addition, "=", 2);

		g_string_append(out, parts[0]);
		append_word(out, "=", parts[1]);
		if (environment_extends(parts[0]))
			g_string_append_printf(out, "${%s:+:$%s}", parts[0], parts[0]);
		g_string_append(out, " \\\n\t");
	}
	append_word(out, "", path ? path : request->argv[0]);
	for (char **argument = request->argv + 1; *argument; argument++)
		append_word(out, " ", *argument);
	g_string_append(out, " >&3 3>&- || status=$?\n");
	return additions != NULL;
}

static void append_wait(GString *out, const struct record_request *request)
{
	int64_t ms = request->duration_ns / NS_PER_MS;

	if (request->duration_ns)
		g_string_append_printf(out, "sleep %" PRId64 ".%03d || true\n", ms / 1000,
				       (int) (ms % 1000));
	else if (request->pid)
		g_string_append_printf(out, "while [ -d /proc/%d ] && sleep 1; do :; done\n",
				       request->pid);
	else
		g_string_append(out, "echo 'Recording; Ctrl-C ends it.'\n"
				     "while sleep 1; do :; done\n");
	g_string_append(out, "lttng regenerate statedump --session=\"$session\"\n");
}

char *script_for(const struct record_request *request, GError **error)
{
	g_auto(Plan) plan = { 0 };
	g_autoptr(GString) out = g_string_new(
		"#!/bin/sh\n"
		"# Unlike 'threadline record', this uses your own session daemon and no collector, and\n"
		"# saves neither the symbols nor the last 100 ms of a program that is killed.\n");

	if (!request->pid)
		g_string_append(out, "# It records every process that the daemon knows.\n");
	if (request->settings.sample)
		g_string_append(out,
				"# --sample has no counterpart in lttng(1), and is left out.\n");
	if (request->settings.sched)
		g_string_append(out,
				"# --sched has no counterpart in lttng(1), and is left out.\n");
	if (request->argv && request->duration_ns)
		g_string_append(out,
				"# --duration is left out: it records until the program ends.\n");
	g_string_append(out, "set -eu\n"
			     "exec 3>&1 >&2 # standard output is the program's alone\n\n");
	plan_recording(&plan, &request->settings, false);
	append_session(out, request, &plan);
	g_string_append(out, "trap : INT TERM HUP\nstatus=0\n");
	if (!request->argv)
		append_wait(out, request);
	else if (!append_program(out, request, &plan, error))
		return NULL;
	if (plan.flight)
		g_string_append(out, "lttng snapshot record --session=\"$session\"\n");
	g_string_append(out, "exit \"$status\"\n");
	return g_string_free(g_steal_pointer(&out), false);
}
