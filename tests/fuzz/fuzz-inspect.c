/* SPDX-License-Identifier: MIT */
/* inspect. The input is a trace's metadata, the line SEPARATOR, and one stream file. */
#include "cli/cmd/command.h"
#include "cli/inspect/survey.h"
#include "tests/fuzz/fuzz.h"

#define SEPARATOR "\n--stream--\n"
/* The command forks, which is slow and hides its coverage; it gets one input in this many. */
#define WHOLE_COMMAND_EVERY 32

/* The part that needs no libbabeltrace2, and so runs in this process. */
static void survey_packets(const char *directory)
{
	g_autoptr(Survey) survey = survey_create(directory, NULL);

	for (guint i = 0; survey && i < survey->streams->len; i++) {
		struct survey_stream *stream = survey->streams->pdata[i];
		bool opened = survey_open(stream, NULL);

		for (guint j = 0; opened && j < stream->packets->len; j++) {
			const struct survey_packet *packet = survey_packet(stream, j);

			require(packet->size <= stream->size - packet->offset);
			require(packet->content_bits <= 8 * packet->size);
			g_array_unref(survey_packet_fields(stream, packet));
		}
		survey_close(stream);
	}
}

static void run_command(char *directory, bool json)
{
	char *argv[] = { "inspect", "--packet=0", directory, json ? "--json" : NULL, NULL };
	g_autoptr(GError) error = NULL;

	cmd_inspect.run(g_strv_length(argv), argv, &error);
	/* Crashes inside libbabeltrace2 are absorbed; this one was in our code. */
	require(!error || !strstr(error->message, "keeps crashing"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *separator = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
	g_autofree char *directory = scratch_path("trace");
	unsigned int sum = 0;

	if (!separator)
		return 0;

	const uint8_t *stream = separator + strlen(SEPARATOR);

	put_scratch_file("trace/metadata", data, separator - data);
	put_scratch_file("trace/stream", stream, data + size - stream);
	survey_packets(directory);
	for (size_t i = 0; i < size; i++)
		sum += data[i];
	if (sum % WHOLE_COMMAND_EVERY == 0)
		run_command(directory, sum / WHOLE_COMMAND_EVERY % 2);
	return 0;
}
