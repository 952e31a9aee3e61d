/* SPDX-License-Identifier: MIT */
/*
 * The decoders, batches included, and the commands behind them. This file stands in for the
 * parsing process: the input is a run of its records (cli/read/ctf/wire.h), as dump-records writes.
 */
#include "cli/cmd/command.h"
#include "cli/read/ctf/parser.h"
#include "tests/fuzz/fuzz.h"

#define ARGUMENTS_MAX 8

static const struct {
	const struct command *command;
	const char *arguments[ARGUMENTS_MAX];
} uses[] = {
	{ &cmd_tree, { "tree" } },
	{ &cmd_tree, { "tree", "--json" } },
	{ &cmd_report, { "report", "--advise" } },
	{ &cmd_report, { "report", "--by-thread", "--json" } },
	{ &cmd_report, { "report", "--since=1us", "--until=5ms", "--function=*1*" } },
	{ &cmd_replay, { "replay" } },
	{ &cmd_stacks, { "stacks" } },
	{ &cmd_waits, { "waits" } },
	{ &cmd_export, { "export", "--format=chrome", "-o", "-" } },
	{ &cmd_export, { "export", "--format=folded", "-o", "-" } },
	{ &cmd_export, { "export", "--format=callgrind", "-o", "-" } },
	{ &cmd_export, { "export", "--format=ctf", "-o", "export" } },
	{ &cmd_view, { "view", "-o", "-" } },
};

static const uint8_t *input;
static size_t input_size;

struct parser {
	size_t offset;
	uint64_t clock;
	struct wire_header *record;
};

/* Of the record at OFFSET; 0 if there is no whole one. */
static size_t record_size(const uint8_t *data, size_t size, size_t offset)
{
	struct wire_header header;

	if (size - offset < sizeof(header))
		return 0;
	memcpy(&header, data + offset, sizeof(header));
	return header.size % 8 == 0 && header.size <= size - offset ? header.size : 0;
}

/* What the real parsing process makes sure of, whatever the trace holds. */
static void keep_promises(struct parser *parser)
{
	struct wire_header *record = parser->record;
	struct wire_event *event = (void *) record;
	struct wire_trace *trace = (void *) record;
	struct wire_loss *loss = (void *) record;

	if (record->kind == WIRE_EVENT && record->size >= sizeof(*event)) {
		event->clock = parser->clock = MAX(parser->clock, event->clock % WIRE_MAX_CLOCK);
	} else if (record->kind == WIRE_TRACE && record->size >= sizeof(*trace)) {
		trace->host_offset_ns %= WIRE_MAX_CLOCK;
	} else if (record->kind == WIRE_LOSS && record->size >= sizeof(*loss)) {
		loss->from_clock %= WIRE_MAX_CLOCK;
		loss->to_clock = MIN(loss->to_clock, WIRE_MAX_CLOCK);
	}
}

struct parser *parser_start(const GPtrArray *traces G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	return g_new0(struct parser, 1);
}

const struct wire_header *parser_next(struct parser *parser, GError **error G_GNUC_UNUSED)
{
	static const struct wire_header end = { sizeof(end), WIRE_END };
	size_t size = record_size(input, input_size, parser->offset);

	if (size == 0)
		return &end;
	g_free(parser->record);
	parser->record = g_memdup2(input + parser->offset, size);
	parser->offset += size;
	keep_promises(parser);
	return parser->record;
}

void parser_stop(struct parser *parser)
{
	g_free(parser->record);
	g_free(parser);
}

/* Drops, repeats or changes one record, since moving bytes would spoil all that follow. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	size_t start = 0, length = 0, count = 0;

	for (size_t at = 0, next; (next = record_size(data, size, at)); at += next) {
		if (rand_r(&seed) % ++count == 0) {
			start = at;
			length = next;
		}
	}
	if (length <= sizeof(struct wire_header))
		return LLVMFuzzerMutate(data, size, max_size);

	uint8_t *record = data + start;
	size_t body = length - sizeof(struct wire_header);
	int choice = rand_r(&seed) % 8;

	if (choice == 0) {
		memmove(record, record + length, size - start - length);
		return size - length;
	}
	if (choice == 1 && size + length <= max_size) {
		memcpy(data + size, record, length);
		return size + length;
	}

	size_t word = sizeof(struct wire_header) + rand_r(&seed) % (body / 8) * 8;

	LLVMFuzzerMutate(record + word, 8, 8);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	char *argv[ARGUMENTS_MAX];
	size_t use = 0;

	if (!input) {
		put_scratch_file("threadline.trace/metadata", "/* CTF 1.8 */", -1);
		require(chdir(g_get_tmp_dir()) == 0);
	}
	input = data;
	input_size = size;
	for (size_t i = 0; i < size; i++)
		use += data[i];
	use %= G_N_ELEMENTS(uses);
	memcpy(argv, uses[use].arguments, sizeof(argv));
	uses[use].command->run(g_strv_length(argv), argv, &error);
	require(!error || error->code != STATUS_USAGE);
	return 0;
}
