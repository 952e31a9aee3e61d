/* SPDX-License-Identifier: MIT */
/* Random events of every kind: a sink must hear the same from their export as from their source. */
#include "cli/read/trace.h"
#include "cli/util/output.h"
#include "cli/write/compass/ctf-export.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SEEDS 24
#define STEPS 6000 /* enough to fill several chunks of each thread */
#define THREADS 4
#define COROUTINES 3

/* What was heard of each thread, as text. */
struct transcript {
	struct sink sink;
	GString *threads[THREADS + 1];
};

struct source {
	GRand *random;
	struct model *model;
	struct thread *threads[THREADS];
	struct call_stack *coroutines[COROUTINES];
	int64_t now_ns;
};

#define NOTE(sink, thread, ...)                                                                  \
	g_string_append_printf(sink_owner(sink, struct transcript, sink)->threads[(thread)->id], \
			       __VA_ARGS__)

static void on_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	NOTE(sink, thread, "%" PRId64 " enter %s %d\n", frame->start_ns, frame->function->name,
	     frame->inherited);
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	NOTE(sink, thread, "%" PRId64 " leave %s:%u %d from %" PRId64 " on %u\n", end_ns,
	     frame->function->name, frame->function->line, how, frame->start_ns,
	     thread->stack->number);
}

static void on_gap(struct sink *sink, struct thread *thread, int64_t from_ns, int64_t to_ns)
{
	NOTE(sink, thread, "%" PRId64 " gap to %" PRId64 "\n", from_ns, to_ns);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	const struct link_event *link = &point->link;
	const struct wait_event *wait = &point->wait;
	g_autofree char *fields =
		point->kind == POINT_MARK ? g_variant_print(point->mark.fields, TRUE) : NULL;

	NOTE(sink, thread, "%" PRId64 " ", point->time_ns);
	if (point->kind == POINT_SCHED)
		NOTE(sink, thread, "state %d on %d\n", point->sched.state, point->sched.cpu);
	else if (point->kind == POINT_LINK)
		NOTE(sink, thread, "link %d to %u at %" PRId64 " %d %d %s\n", link->kind,
		     link->to->id, link->received_ns, link->cpu, link->to_cpu,
		     link->label ? link->label : "-");
	else if (point->kind == POINT_WAIT)
		NOTE(sink, thread,
		     "%s %" PRIx64 " %s from %" PRId64 " %d in %s by %u at %" PRId64 "\n",
		     wait->kind, wait->address, wait->name, wait->start_ns, wait->ongoing,
		     wait->stack->functions[0]->name, wait->by->id, wait->by_ns);
	else
		NOTE(sink, thread, "%s %s\n", point->mark.name, fields);
}

static int pick(struct source *source, int limit)
{
	return g_rand_int_range(source->random, 0, limit);
}

static const struct function *any_function(struct source *source)
{
	static const char *const names[] = { "main", "operator()(int, char)", "\xff\n\"odd\"",
					     "\xe5\x87\xbd" };
	int choice = pick(source, G_N_ELEMENTS(names));

	return model_function_named(source->model, names[choice], choice ? "a.c" : NULL, choice);
}

static void add_point(struct source *source, struct thread *thread)
{
	struct point point = { .kind = pick(source, POINT_MARK + 1), .time_ns = source->now_ns };
	struct thread *other = source->threads[pick(source, THREADS)];
	const struct function *function = any_function(source);
	g_autoptr(GVariant) fields = g_variant_ref_sink(g_variant_new_parsed(
		"{'count': <%t>, 'text': <%s>, 'list': <[<int64 -1>, <int64 2>]>, 'half': <0.5>}",
		(guint64) source->now_ns, pick(source, 2) ? "" : "some"));

	if (point.kind == POINT_SCHED)
		point.sched =
			(struct sched_event){ pick(source, CPU_UNKNOWN + 1), pick(source, 3) - 1 };
	else if (point.kind == POINT_LINK)
		point.link =
			(struct link_event){ pick(source, 2),
					     other,
					     pick(source, 2) ? TIME_UNKNOWN : source->now_ns + 5,
					     1,
					     ID_UNKNOWN,
					     pick(source, 2) ? NULL : "label" };
	else if (point.kind == POINT_WAIT)
		point.wait = (struct wait_event){ .kind = "mutex",
						  .address = UINT64_MAX,
						  .name = "lock+0x8",
						  .start_ns = source->now_ns - 50,
						  .ongoing = pick(source, 2),
						  .stack = model_path(source->model, &function, 1),
						  .by = other,
						  .by_ns = source->now_ns - 1 };
	else
		point.mark = (struct mark_event){ "my:event", ID_UNKNOWN, fields };
	model_point(source->model, thread, &point);
}

/* A coroutine moves between threads only with time, as on a real machine. */
static void switch_stack(struct source *source, struct thread *thread)
{
	struct call_stack *stack = source->coroutines[pick(source, COROUTINES)];

	if (!stack)
		return;
	source->now_ns++;
	model_switch_stack(source->model, thread,
			   stack->thread && stack->thread->stack == stack ? &thread->own_stack
									  : stack,
			   source->now_ns);
}

static void step(struct source *source)
{
	struct thread *thread = source->threads[pick(source, THREADS)];
	int choice = pick(source, 100);

	/* Most events share their time with others. */
	source->now_ns += pick(source, 3) ? 0 : pick(source, 300);
	if (choice < 40)
		model_enter(source->model, thread, any_function(source), source->now_ns,
			    pick(source, 9) == 0);
	else if (choice < 80)
		model_leave(source->model, thread, source->now_ns, pick(source, 2));
	else if (choice < 85)
		switch_stack(source, thread);
	else if (choice < 86)
		model_gap(source->model, thread, source->now_ns);
	else
		add_point(source, thread);
}

static struct model *generate(guint32 seed, struct sink *sink)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct source source = { .random = random, .model = model_create(sink, NULL) };
	struct host *host = model_host(source.model, "host", NULL);

	for (int i = 0; i < THREADS; i++)
		source.threads[i] = model_thread(source.model, host, 100, 100 + i, 0);
	for (int i = 0; seed % 2 && i < COROUTINES; i++)
		source.coroutines[i] = model_stack_create(source.model, source.threads[0]->process);
	for (int i = 0; i < STEPS; i++)
		step(&source);
	model_thread_set_parent(source.threads[1], source.threads[3]);
	model_thread_rename(source.model, source.threads[2], "named \x1b late");
	model_thread_end(source.model, source.threads[1], source.now_ns);
	model_finish(source.model);
	return source.model;
}

static void transcript_init(struct transcript *transcript)
{
	static const struct sink_ops ops = {
		.enter = on_enter, .leave = on_leave, .gap = on_gap, .point = on_point
	};

	transcript->sink = (struct sink){ .ops = &ops };
	for (int id = 1; id <= THREADS; id++)
		transcript->threads[id] = g_string_new(NULL);
}

static void note_facts(struct sink *sink, const struct model *model)
{
	assert_int_equal(model->threads->len, THREADS);
	for (guint i = 0; i < THREADS; i++) {
		const struct thread *thread = model->threads->pdata[i];

		NOTE(sink, thread, "%" PRId64 " %s by %u, ends at %" PRId64 " of %" PRId64,
		     thread->tid, thread->name ? thread->name : "-",
		     thread->parent ? thread->parent->id : 0, thread->end_ns, model->end_ns);
	}
}

static void check_seed(guint32 seed, const char *directory)
{
	struct transcript direct, read_back;
	g_autoptr(CtfExport) export = ctf_export_create(directory, directory, NULL);

	transcript_init(&direct);
	transcript_init(&read_back);

	g_autoptr(Model) original = generate(seed, &direct.sink);
	g_autoptr(Model) exported = generate(seed, ctf_export_sink(export));
	g_autoptr(Model) copy = model_create(&read_back.sink, NULL);

	exported->lost_calls = seed;
	exported->lost_calls_unknown = seed % 2;
	assert_true(ctf_export_finish(export, exported, NULL));
	assert_true(trace_read(directory, copy, NULL));
	assert_int_equal(copy->lost_calls, seed);
	assert_int_equal(copy->lost_calls_unknown, seed % 2);
	model_finish(copy);
	note_facts(&direct.sink, original);
	note_facts(&read_back.sink, copy);
	for (int id = 1; id <= THREADS; id++) {
		g_auto(GStrv) expected = g_strsplit(direct.threads[id]->str, "\n", -1);
		g_auto(GStrv) actual = g_strsplit(read_back.threads[id]->str, "\n", -1);

		for (int line = 0; expected[line] && actual[line]; line++)
			assert_string_equal(actual[line], expected[line]);
		assert_int_equal(g_strv_length(actual), g_strv_length(expected));
		g_string_free(direct.threads[id], TRUE);
		g_string_free(read_back.threads[id], TRUE);
	}
}

static void an_export_reads_back_whole(void **state G_GNUC_UNUSED)
{
	for (guint32 seed = 0; seed < SEEDS; seed++) {
		g_autofree char *directory = g_dir_make_tmp(NULL, NULL);

		check_seed(seed, directory);
		remove_tree(directory, NULL);
	}
}

static void assert_told(const struct model *model, const char *expected)
{
	g_autofree char *text = model_describe_losses(model);

	assert_string_equal(text, expected);
}

static void losses_are_told_in_calls_first(void **state G_GNUC_UNUSED)
{
	struct model model = { 0 };

	assert_told(&model, "nothing lost");
	model.lost_events = 12;
	assert_told(&model, "no call lost, 12 other events lost");
	model.lost_calls_unknown = true;
	assert_told(&model, "an unknown number of calls lost (at least 12 events lost)");
	model.lost_calls = 1200;
	model.dropped_calls = 34;
	assert_told(&model, "at least 1,234 calls lost");
	model.lost_calls_unknown = false;
	assert_told(&model, "1,234 calls lost");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_export_reads_back_whole),
		cmocka_unit_test(losses_are_told_in_calls_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
