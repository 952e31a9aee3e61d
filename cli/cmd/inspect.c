/* SPDX-License-Identifier: MIT */
/* threadline inspect: what lies where in a trace's files. */
#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/inspect/isolate.h"
#include "cli/inspect/show.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#include <fnmatch.h>

struct request {
	const char *directory;
	char *stream, *packet;
	gboolean json;
	guint64 packet_index;
	struct terminal terminal;
};

static const char summary[] =
	"List the streams, packets and event classes of a trace by LTTng or Threadline; or, for one\n"
	"packet, every event and field with its offset in the file, its bytes and its value.\n"
	"TRACE defaults to " DEFAULT_TRACE ".";

static const char description[] =
	"Every offset is checked: the bytes there must be the value that libbabeltrace2 reads.\n"
	"\n"
	"Examples:\n"
	"  threadline inspect\n"
	"  threadline inspect --stream 0 --packet 2 threadline.trace\n";

static bool is_named(const struct survey_stream *stream, const char *wanted)
{
	g_autofree char *base = g_path_get_basename(stream->name);
	guint64 number;

	if (g_ascii_string_to_unsigned(wanted, 10, 0, G_MAXUINT, &number, NULL))
		return number == stream->number;
	return fnmatch(wanted, stream->name, 0) == 0 || fnmatch(wanted, base, 0) == 0 ||
	       strcmp(wanted, stream->path) == 0;
}

static GPtrArray *select_streams(const struct survey *survey, const char *wanted)
{
	GPtrArray *selected = g_ptr_array_new();

	for (guint i = 0; i < survey->streams->len; i++) {
		struct survey_stream *stream = survey->streams->pdata[i];

		stream->selected = !wanted || is_named(stream, wanted);
		if (stream->selected)
			g_ptr_array_add(selected, stream);
	}
	return selected;
}

static bool survey_streams(const GPtrArray *streams, GError **error)
{
	for (guint i = 0; i < streams->len; i++) {
		struct survey_stream *stream = streams->pdata[i];
		g_autoptr(GError) cause = NULL;

		if (!survey_open(stream, &cause))
			survey_add_problem(stream, "%s", cause->message);
		else if (!verify_packets(stream, 0, stream->packets->len, NULL, error))
			return false;
		survey_close(stream);
	}
	return true;
}

static bool list_packet(const GPtrArray *streams, guint64 index, const struct show_ops *ops,
			struct show *show, GError **error)
{
	struct survey_stream *stream = streams->pdata[0];
	const struct event_listener listener = { ops->event, show };

	if (streams->len > 1)
		return fail_usage(
			error, "--packet needs one stream, and there are %u; choose with --stream",
			streams->len);
	if (stream->trace->dialect.problem)
		return fail(error, "cannot tell offsets in %s: %s", stream->path,
			    stream->trace->dialect.problem);
	if (!survey_open(stream, error))
		return false;
	if (index >= stream->packets->len)
		return fail(error, "%s has %s, numbered from 0", stream->path,
			    counted(stream->packets->len, "whole packet").text);
	show->stream = stream;
	ops->begin_packet(show, index);
	if (!verify_packets(stream, index, index + 1, &listener, error))
		return false;
	ops->end_packet(show, index);
	return true;
}

static void put_warning(FILE *warnings, const char *subject, const char *text)
{
	g_autofree char *line = g_strconcat(subject, *subject ? ": " : "", text, NULL);
	g_autofree char *printable = text_printable(line);

	fprintf(warnings, "%s\n", printable);
}

static void list_problems(const struct survey *survey, const GPtrArray *streams, FILE *warnings)
{
	for (guint i = 0; i < survey->warnings->len; i++)
		put_warning(warnings, "", survey->warnings->pdata[i]);
	for (guint i = 0; i < survey->traces->len; i++) {
		const struct survey_trace *trace = survey->traces->pdata[i];
		g_autofree char *subject =
			g_strdup_printf("cannot tell packets and sizes in trace %s", trace->name);

		if (trace->dialect.problem && trace_is_selected(trace))
			put_warning(warnings, subject, trace->dialect.problem);

		g_autofree char *metadata =
			g_strconcat("the metadata of trace ", trace->name, NULL);

		if (trace->metadata_fault && !trace->unreadable && trace_is_selected(trace))
			put_warning(warnings, metadata, trace->metadata_fault);
	}
	for (guint i = 0; i < streams->len; i++) {
		const struct survey_stream *stream = streams->pdata[i];

		for (guint j = 0; j < stream->problems->len; j++)
			put_warning(warnings, stream->path, stream->problems->pdata[j]);
	}
}

static bool inspect(void *data, FILE *out, FILE *warnings, GError **error)
{
	const struct request *request = data;
	const struct show_ops *ops = request->json ? &show_as_json : &show_as_text;
	struct show show = { .terminal = request->terminal,
			     .json = { .out = out },
			     .every_packet = request->stream != NULL };
	g_autoptr(Survey) survey = survey_create(request->directory, error);

	if (!survey)
		return false;

	g_autoptr(GPtrArray) streams = select_streams(survey, request->stream);

	show.terminal.out = out;
	if (streams->len == 0 && request->stream)
		return fail(error, "%s has no stream '%s'; without --stream, all are listed",
			    request->directory, request->stream);
	if (streams->len == 0)
		return fail(error, "%s has metadata but no stream files", request->directory);
	for (guint i = 0; i < survey->traces->len; i++)
		if (trace_is_selected(survey->traces->pdata[i]) &&
		    !verify_metadata(survey->traces->pdata[i], error))
			return false;
	if (request->packet ? !list_packet(streams, request->packet_index, ops, &show, error)
			    : !survey_streams(streams, error))
		return false;
	if (!request->packet)
		ops->survey(&show, survey);
	list_problems(survey, streams, warnings);
	return true;
}

static bool parse_request(struct request *request, int argc, char **argv, GError **error)
{
	const GOptionEntry entries[] = {
		{ "stream", 0, 0, G_OPTION_ARG_FILENAME, &request->stream,
		  "Only this stream, by number or file name (a glob)", "STREAM" },
		{ "packet", 0, 0, G_OPTION_ARG_FILENAME, &request->packet,
		  "List the events and fields of this packet of the stream", "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print JSON", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");

	g_option_context_set_summary(context, summary);
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!command_parse(context, &argc, &argv, error))
		return false;
	if (argc > 2)
		return fail_usage(error, "give one TRACE; see 'threadline inspect --help'");
	request->directory = argc == 2 ? argv[1] : DEFAULT_TRACE;
	return !request->packet ||
	       g_ascii_string_to_unsigned(request->packet, 10, 0, G_MAXUINT, &request->packet_index,
					  NULL) ||
	       fail_usage(error, "--packet: '%s' is not a packet's number", request->packet);
}

static int run(int argc, char **argv, GError **error)
{
	struct request request = { .terminal = terminal_for(stdout) };
	bool done = parse_request(&request, argc, argv, error) && isolate(inspect, &request, error);

	g_free(request.stream);
	g_free(request.packet);
	return done ? STATUS_DONE : STATUS_FAILED;
}

const struct command cmd_inspect = {
	.name = "inspect",
	.summary = "Show a trace's streams, packets and byte offsets",
	.run = run,
};
