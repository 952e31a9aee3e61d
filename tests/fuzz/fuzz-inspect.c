/* SPDX-License-Identifier: MIT */
/* inspect. The input is a trace's metadata, the line SEPARATOR, and one stream file. */
#include "cli/cmd/command.h"
#include "cli/inspect/survey.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>

#define SEPARATOR "\n--stream--\n"
/* The command forks, which is slow; it gets one input in this many. */
#define WHOLE_COMMAND_EVERY 4
/* Changed metadata is nearly always refused by libbabeltrace2, before our code sees it. */
#define CHANGE_METADATA_EVERY 4

/* libFuzzer's coverage counters, and the copy in which the command's child leaves its own. */
static uint8_t *counters, *childs_counters;
static size_t counter_count;

/* The linker sends the calls of these two functions here. */
void __real___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *stop);
void __wrap___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *stop);
G_GNUC_NORETURN void __real__exit(int status);
G_GNUC_NORETURN void __wrap__exit(int status);

__attribute__((no_sanitize("address", "coverage"))) static void
copy_counters(volatile uint8_t *to, const volatile uint8_t *from)
{
	for (size_t i = 0; i < counter_count; i++)
		to[i] = MAX(to[i], from[i]);
}

void __wrap___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *stop)
{
	counters = start;
	counter_count = stop - start;
	__real___sanitizer_cov_8bit_counters_init(start, stop);
}

void __wrap__exit(int status)
{
	if (childs_counters)
		copy_counters(childs_counters, counters);
	__real__exit(status);
}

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

	childs_counters = mmap(NULL, counter_count, PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(childs_counters != MAP_FAILED);
	cmd_inspect.run(g_strv_length(argv), argv, &error);
	copy_counters(counters, childs_counters);
	munmap(g_steal_pointer(&childs_counters), counter_count);
	/* Crashes inside libbabeltrace2 are absorbed; this one was in our code. */
	require(!error || !strstr(error->message, "keeps crashing"));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	const uint8_t *separator = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
	size_t start = separator ? separator - data + strlen(SEPARATOR) : size;

	if (start == size || rand_r(&seed) % CHANGE_METADATA_EVERY == 0)
		return LLVMFuzzerMutate(data, size, max_size);

	/* A few bytes in place, mostly near the start: the end of a packet is padding. */
	size_t at = start + rand_r(&seed) % (rand_r(&seed) % (size - start) + 1);
	size_t length = MIN(size - at, 8);

	LLVMFuzzerMutate(data + at, length, length);
	return size;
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
