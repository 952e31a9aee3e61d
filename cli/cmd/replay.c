/* SPDX-License-Identifier: MIT */
/* threadline replay: the calls in order, indented. */
#include "cli/render/replay.h"

#include "cli/cmd/command.h"
#include "cli/cmd/input.h"
#include "cli/util/text.h"

/* Holds 700,000 calls, so most replays that anyone reads need no temporary file. */
#define JOURNAL_MEMORY (16 << 20)

/* The call under --min-duration that a thread is in. Its tracepoints and messages go with it. */
struct dropped_call {
	uint32_t stack;
	uint32_t inner_depth; /* of what it holds; 0 if there is no such call */
	int64_t end_ns;
};

struct player {
	gboolean json, events, interleave;
	int max_depth;
	int64_t min_duration_ns;

	const struct model *model;
	struct journal *journal;
	struct replay_text *text;     /* NULL for JSON */
	struct dropped_call *dropped; /* for each thread */
	bool any_record;
};

static bool lies_within(const struct dropped_call *call, const struct journal_cursor *cursor)
{
	return cursor->stack == call->stack && cursor->record.depth >= call->inner_depth &&
	       cursor->record.start_ns <= call->end_ns;
}

static bool is_wanted(const struct player *player, const struct journal_cursor *cursor)
{
	const struct journal_record *record = &cursor->record;
	struct dropped_call *dropped = &player->dropped[cursor->thread->id - 1];

	if (record->kind == RECORD_GAP)
		return true;
	if (!lies_within(dropped, cursor))
		dropped->inner_depth = 0;
	if (player->max_depth &&
	    record->depth >= player->max_depth + (record->kind == RECORD_POINT))
		return false;
	/* What was not seen whole may have lasted any time. */
	if (!record_is_whole(record))
		return true;
	if (record->kind == RECORD_POINT && cursor->point.kind == POINT_WAIT)
		return cursor->point.time_ns - record->start_ns >= player->min_duration_ns;
	if (dropped->inner_depth > 0)
		return false;
	if (record->kind == RECORD_POINT ||
	    record->end_ns - record->start_ns >= player->min_duration_ns)
		return true;
	*dropped = (struct dropped_call){ cursor->stack, record->depth + 1, record->end_ns };
	return false;
}

/* Moves to the thread's next record to print. If there is none, closes the cursor. */
static bool step(struct player *player, struct journal_cursor *cursor)
{
	while (!ferror_unlocked(stdout) && journal_next(cursor)) {
		player->any_record = true;
		if (is_wanted(player, cursor))
			return true;
	}
	if (player->text)
		replay_text_end_thread(player->text, cursor);
	journal_close(cursor);
	return false;
}

static void print(const struct player *player, const struct journal_cursor *cursor)
{
	if (player->text)
		replay_text_put(player->text, cursor);
	else
		replay_json_put(stdout, player->model, cursor);
}

static void play_by_thread(struct player *player, const GArray *rows)
{
	for (guint i = 0; i < rows->len; i++) {
		struct journal_cursor *cursor = journal_open(
			player->journal, g_array_index(rows, struct thread_row, i).thread, 1);

		while (step(player, cursor))
			print(player, cursor);
	}
}

static int compare_cursors(const void *left, const void *right, void *unused)
{
	const struct journal_cursor *a = left, *b = right;

	(void) unused;
	if (a->record.start_ns != b->record.start_ns)
		return a->record.start_ns < b->record.start_ns ? -1 : 1;
	return (a->thread->id > b->thread->id) - (a->thread->id < b->thread->id);
}

static void play_by_time(struct player *player, const GArray *rows)
{
	g_autoptr(GSequence) queue = g_sequence_new(NULL);

	for (guint i = 0; i < rows->len; i++) {
		struct journal_cursor *cursor =
			journal_open(player->journal,
				     g_array_index(rows, struct thread_row, i).thread, rows->len);

		if (step(player, cursor))
			g_sequence_insert_sorted(queue, cursor, compare_cursors, NULL);
	}
	while (!g_sequence_is_empty(queue)) {
		GSequenceIter *first = g_sequence_get_begin_iter(queue);

		print(player, g_sequence_get(first));
		if (step(player, g_sequence_get(first)))
			g_sequence_sort_changed(first, compare_cursors, NULL);
		else
			g_sequence_remove(first);
	}
}

static bool parse_options(struct player *player, struct input *input, int argc, char **argv,
			  GError **error)
{
	g_autofree char *min_duration = NULL;
	const GOptionEntry entries[] = {
		{ "interleave", 'i', 0, G_OPTION_ARG_NONE, &player->interleave,
		  "Merge the threads in order of time", NULL },
		{ "max-depth", 0, 0, G_OPTION_ARG_INT, &player->max_depth,
		  "Only the outermost N levels of calls", "N" },
		{ "min-duration", 0, 0, G_OPTION_ARG_FILENAME, &min_duration,
		  "Only calls and waits that lasted this long, and those calls' tracepoints", "T" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &player->json,
		  "Print one JSON object for each call", NULL },
		{ "events", 0, 0, G_OPTION_ARG_NONE, &player->events,
		  "With --json, also one for each tracepoint, wait, message and gap", NULL },
		{ 0 },
	};
	g_autoptr(GOptionContext) context = g_option_context_new("[TRACE]");

	g_option_context_set_summary(
		context,
		"Show each thread's calls in order, indented, with the program's own tracepoints,\n"
		"waits and messages inside the calls where they happened.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!input_parse(input, context, argc, argv, error))
		return false;
	if (player->max_depth < 0)
		return fail_usage(error, "--max-depth: give a number of levels, or 0 for all");
	return !min_duration ||
	       parse_duration("--min-duration", min_duration, &player->min_duration_ns, error);
}

static int run(int argc, char **argv, GError **error)
{
	const struct terminal terminal = terminal_for(stdout);
	g_autoptr(Input) input = input_create();
	struct player player = { 0 };

	if (!parse_options(&player, input, argc, argv, error))
		return STATUS_USAGE;

	g_autoptr(Journal) journal = journal_create(JOURNAL_MEMORY, !player.json || player.events);
	g_autoptr(Model) model = input_read(input, journal_sink(journal), error);

	if (!model || !journal_check(journal, error))
		return STATUS_FAILED;

	g_autoptr(GArray) rows = threads_in_tree_order(model, &input->selection);
	g_autofree struct dropped_call *dropped = g_new0(struct dropped_call, model->threads->len);

	if (model->any_muted)
		notice("the calls that --light only counted are missing, and their callees are under their callers");
	player.dropped = dropped;
	player.model = model;
	player.journal = journal;
	player.text = player.json ? NULL : replay_text_create(model, &terminal, player.interleave);
	if (player.interleave)
		play_by_time(&player, rows);
	else
		play_by_thread(&player, rows);
	g_clear_pointer(&player.text, replay_text_destroy);
	if (!player.any_record)
		input_explain_no_calls(input, model);
	return journal_check(journal, error) ? STATUS_DONE : STATUS_FAILED;
}

const struct command cmd_replay = { "replay", "Show the calls in order, indented", run };
