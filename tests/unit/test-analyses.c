/* SPDX-License-Identifier: MIT */
/* Random calls under random selections: the journal and the profile against plain arithmetic. */
#include "cli/analysis/journal.h"
#include "cli/analysis/profile.h"
#include "cli/analysis/stacks.h"
#include "cli/model/selection.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SEEDS 200
#define STEPS 600
#define THREADS 3
#define FUNCTIONS 40 /* enough to make a stack's table grow */
#define COROUTINES 3
#define TINY_JOURNAL 512 /* so that most calls end in the file */

struct call {
	int thread, function, parent;
	int64_t start_ns, end_ns;
	bool open;
	/* What the selection leaves of it. */
	bool shown;
	int depth;
	int64_t from_ns, to_ns;
};

struct run {
	GRand *random;
	struct selection selection;
	int only_thread, only_function; /* or -1 */
	struct model *model;
	struct thread *threads[THREADS];
	const struct function *functions[FUNCTIONS];
	struct call calls[STEPS];
	int count;
	/* Each thread's state in every nanosecond. */
	enum cpu_state states[THREADS][STEPS * 10];
};

static int pick(struct run *run, int limit)
{
	return g_rand_int_range(run->random, 0, limit);
}

static void choose_selection(struct run *run)
{
	struct selection *selection = &run->selection;

	selection_init(selection);
	run->only_thread = pick(run, 3) ? -1 : pick(run, THREADS);
	run->only_function = pick(run, 3) ? -1 : pick(run, 4);
	if (run->only_thread >= 0)
		g_array_append_val(selection->tids, (int64_t){ 100 + run->only_thread });
	if (run->only_function >= 0) {
		selection->function_globs = g_new0(char *, 2);
		selection->function_globs[0] = g_strdup_printf("[f]%d", run->only_function);
	}
	if (pick(run, 2))
		selection->since_ns = pick(run, STEPS * 2);
	if (pick(run, 2))
		selection->until_ns = STEPS * 2 + pick(run, STEPS * 2);
}

static void change_state(struct run *run, int thread, int64_t now_ns)
{
	struct point point = { .kind = POINT_SCHED,
			       .time_ns = now_ns,
			       .sched = { pick(run, 3), 0 } };

	model_point(run->model, run->threads[thread], &point);
	for (size_t i = now_ns; i < G_N_ELEMENTS(run->states[thread]); i++)
		run->states[thread][i] = point.sched.state;
}

static void play_calls(struct run *run)
{
	int innermost[THREADS] = { -1, -1, -1 };
	int64_t now_ns = 0;

	for (int thread = 0; thread < THREADS; thread++)
		change_state(run, thread, 0);
	for (int step = 0; step < STEPS; step++) {
		int thread = pick(run, THREADS), *top = &innermost[thread];

		now_ns += 1 + pick(run, 9);
		if (pick(run, 8) == 0) {
			change_state(run, thread, now_ns);
		} else if (*top >= 0 && pick(run, 2)) {
			model_leave(run->model, run->threads[thread], now_ns, CALL_RETURNED);
			run->calls[*top].end_ns = now_ns;
			run->calls[*top].open = false;
			*top = run->calls[*top].parent;
		} else {
			int function = pick(run, pick(run, 2) ? 4 : FUNCTIONS);

			model_enter(run->model, run->threads[thread], run->functions[function],
				    now_ns, false);
			run->calls[run->count] = (struct call){ .thread = thread,
								.function = function,
								.parent = *top,
								.start_ns = now_ns,
								.open = true };
			*top = run->count++;
		}
	}
	for (int i = 0; i < run->count; i++)
		if (run->calls[i].open)
			run->calls[i].end_ns = now_ns;
}

static void work_out_selection(struct run *run)
{
	for (struct call *call = run->calls; call < run->calls + run->count; call++) {
		const struct call *parent = call->parent >= 0 ? &run->calls[call->parent] : NULL;
		bool inside = parent && parent->shown;

		call->from_ns = MAX(call->start_ns, run->selection.since_ns);
		call->to_ns = MIN(call->end_ns, run->selection.until_ns);
		call->depth = inside ? parent->depth + 1 : 0;
		call->shown =
			call->from_ns <= call->to_ns &&
			(run->only_thread < 0 || run->only_thread == call->thread) &&
			(run->only_function < 0 || run->only_function == call->function || inside);
	}
}

static struct run *run_create(guint32 seed, struct sink *sink, void (*play)(struct run *run))
{
	struct run *run = g_new0(struct run, 1);

	run->random = g_rand_new_with_seed(seed);
	run->model = model_create(sink, NULL);
	choose_selection(run);

	struct filter *filter = filter_attach(&run->selection, run->model);
	struct host *host = model_host(run->model, "host", NULL);

	for (int i = 0; i < THREADS; i++)
		run->threads[i] = model_thread(run->model, host, 100, 100 + i, 0);
	for (int i = 0; i < FUNCTIONS; i++) {
		g_autofree char *name = g_strdup_printf("f%d", i);

		run->functions[i] = model_function_named(run->model, name, NULL, 0);
	}
	play(run);
	model_finish(run->model);
	filter_finish(filter);
	filter_detach(filter);
	work_out_selection(run);
	return run;
}

static void run_destroy(struct run *run)
{
	model_destroy(run->model);
	selection_deinit(&run->selection);
	g_rand_free(run->random);
	g_free(run);
}

static bool is_cut_short(const struct call *call)
{
	return call->open || call->to_ns < call->end_ns;
}

static void check_journal(const struct run *run, struct journal *journal, int thread)
{
	struct journal_cursor *cursor = journal_open(journal, run->threads[thread], 1);
	const struct journal_record *record = &cursor->record;

	for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
		if (!call->shown || call->thread != thread)
			continue;
		assert_true(journal_next(cursor));
		assert_int_equal(record->id, run->functions[call->function]->id);
		assert_int_equal(record->depth, call->depth);
		assert_int_equal(record->start_ns, call->from_ns);
		assert_int_equal(record->end_ns, call->to_ns);
		assert_int_equal(record->inherited, call->start_ns < call->from_ns);
		assert_int_equal(record->how, is_cut_short(call) ? CALL_OPEN : CALL_RETURNED);
	}
	assert_false(journal_next(cursor));
	journal_close(cursor);
}

static void journal_has_the_selected_calls_in_order(void **state)
{
	(void) state;
	for (guint32 seed = 0; seed < SEEDS; seed++) {
		g_autoptr(Journal) journal = journal_create(TINY_JOURNAL, true);
		struct run *run = run_create(seed, journal_sink(journal), play_calls);

		for (int thread = 0; thread < THREADS; thread++)
			check_journal(run, journal, thread);
		assert_true(journal_check(journal, NULL));
		run_destroy(run);
	}
}

static bool is_recursive(const struct run *run, const struct call *call)
{
	for (int i = call->parent; i >= 0 && run->calls[i].shown; i = run->calls[i].parent)
		if (run->calls[i].function == call->function)
			return true;
	return false;
}

static void add_time(const struct run *run, const struct call *call, int sign, int64_t *sum_ns,
		     int64_t *split_ns)
{
	*sum_ns += sign * (call->to_ns - call->from_ns);
	for (int64_t now_ns = call->from_ns; now_ns < call->to_ns; now_ns++)
		split_ns[run->states[call->thread][now_ns]] += sign;
}

static void check_row(const struct run *run, const struct profile_row *row)
{
	struct profile_row truth = { 0 };

	for (const struct call *call = run->calls; call < run->calls + run->count; call++) {
		if (!call->shown || (row->thread && row->thread != run->threads[call->thread]))
			continue;
		if (call->depth > 0 &&
		    run->functions[run->calls[call->parent].function] == row->function)
			add_time(run, call, -1, &truth.self_ns, truth.self_in_ns);
		if (run->functions[call->function] != row->function)
			continue;
		truth.calls += call->start_ns == call->from_ns;
		truth.incomplete += call->start_ns < call->from_ns || is_cut_short(call);
		add_time(run, call, 1, &truth.self_ns, truth.self_in_ns);
		if (!is_recursive(run, call))
			add_time(run, call, 1, &truth.total_ns, truth.total_in_ns);
	}
	assert_int_equal(row->calls, truth.calls);
	assert_int_equal(row->incomplete, truth.incomplete);
	assert_int_equal(row->total_ns, truth.total_ns);
	assert_int_equal(row->self_ns, truth.self_ns);
	assert_memory_equal(row->total_in_ns, truth.total_in_ns, sizeof(truth.total_in_ns));
	assert_memory_equal(row->self_in_ns, truth.self_in_ns, sizeof(truth.self_in_ns));
}

static void profile_counts_recursion_once_and_splits_time(void **state)
{
	(void) state;
	for (guint32 seed = 0; seed < SEEDS; seed++) {
		g_autoptr(CallProfile) profile = profile_create(seed % 2);
		struct run *run = run_create(seed, &profile->sink, play_calls);
		uint64_t unaccounted = 0;

		for (int i = 0; i < run->count; i++)
			unaccounted += run->calls[i].shown;
		for (guint i = 0; i < profile->rows->len; i++) {
			const struct profile_row *row = profile->rows->pdata[i];

			check_row(run, row);
			unaccounted -= row->durations.count + row->incomplete;
		}
		assert_int_equal(unaccounted, 0);
		run_destroy(run);
	}
}

/* A sink that holds the filter to the promises of sink.h. */
struct auditor {
	struct sink sink;
	uint32_t depths[THREADS + COROUTINES], current[THREADS + 1];
	int64_t now_ns[THREADS + 1];
	uint64_t entries;
};

static struct auditor *audit(struct sink *sink, const struct thread *thread, int64_t time_ns)
{
	struct auditor *auditor = sink_owner(sink, struct auditor, sink);

	assert_true(time_ns >= auditor->now_ns[thread->id]);
	assert_int_equal(thread->stack->number, auditor->current[thread->id]);
	auditor->now_ns[thread->id] = time_ns;
	return auditor;
}

static void audit_enter(struct sink *sink, struct thread *thread, const struct frame *frame)
{
	struct auditor *auditor = audit(sink, thread, frame->start_ns);

	assert_int_equal(++auditor->depths[thread->stack->id], thread->stack->depth);
	auditor->entries++;
}

static void audit_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
			int64_t end_ns, enum call_end how)
{
	(void) how;
	assert_true(end_ns >= frame->start_ns + frame->child_ns);
	assert_int_equal(audit(sink, thread, end_ns)->depths[thread->stack->id]--,
			 thread->stack->depth);
}

static void audit_switch(struct sink *sink, struct thread *thread, struct call_stack *from,
			 int64_t time_ns)
{
	uint32_t *current = &sink_owner(sink, struct auditor, sink)->current[thread->id];

	assert_int_equal(from->number, *current);
	*current = thread->stack->number;
	audit(sink, thread, time_ns);
}

static void play_coroutines(struct run *run)
{
	struct call_stack *stacks[COROUTINES];

	for (int i = 0; i < COROUTINES; i++)
		stacks[i] = model_stack_create(run->model, run->threads[0]->process);
	for (int64_t now_ns = 0; now_ns < STEPS * 5; now_ns += 5) {
		struct thread *thread = run->threads[pick(run, THREADS)];
		struct call_stack *next = stacks[pick(run, COROUTINES)];

		if (next->thread && next->thread->stack == next)
			next = &thread->own_stack;
		if (pick(run, 4) == 0)
			model_switch_stack(run->model, thread, next, now_ns);
		else if (pick(run, 2))
			model_leave(run->model, thread, now_ns, CALL_RETURNED);
		else
			model_enter(run->model, thread, run->functions[pick(run, 4)], now_ns,
				    false);
	}
}

static void coroutines_stay_balanced_under_any_selection(void **state)
{
	static const struct sink_ops ops = { .enter = audit_enter,
					     .leave = audit_leave,
					     .stack_switched = audit_switch };

	(void) state;
	for (guint32 seed = 0; seed < SEEDS; seed++) {
		struct auditor auditor = { .sink.ops = &ops };

		run_destroy(run_create(seed, &auditor.sink, play_coroutines));
		assert_true(auditor.entries > 0);
		for (size_t i = 0; i < G_N_ELEMENTS(auditor.depths); i++)
			assert_int_equal(auditor.depths[i], 0);
	}
}

static int compare_times(const void *left, const void *right)
{
	int64_t a = *(const int64_t *) left, b = *(const int64_t *) right;

	return (a > b) - (a < b);
}

static void percentiles_keep_their_stated_error(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	(void) state;
	for (guint count = 1; count < 50000; count += count / 2 + 1) {
		g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(int64_t));
		struct histogram whole = { 0 }, part = { 0 };

		for (guint i = 0; i < count; i++) {
			int64_t value = ((int64_t) g_rand_int(random) << 31) >>
					g_rand_int_range(random, 0, 64);

			histogram_add(i % 3 ? &part : &whole, value);
			g_array_append_val(values, value);
		}
		histogram_merge(&whole, &part);
		g_array_sort(values, compare_times);
		assert_int_equal(whole.min, g_array_index(values, int64_t, 0));
		assert_int_equal(whole.max, g_array_index(values, int64_t, count - 1));
		for (unsigned int percent = 1; percent <= 100; percent++) {
			int64_t truth =
				g_array_index(values, int64_t, (count * percent + 99) / 100 - 1);
			int64_t error = histogram_percentile(&whole, percent) - truth;

			assert_true(ABS(error) <= (count <= HISTOGRAM_EXACT ? 0 : truth / 64));
		}
		histogram_clear(&whole);
		histogram_clear(&part);
	}
}

static void counts_outgrow_their_bytes(void **state)
{
	struct histogram whole = { 0 }, part = { 0 };

	(void) state;
	/* Each new value widens the range, below or above counts that are already large. */
	for (int i = 0; i < 100000; i++)
		histogram_add(i % 2 ? &part : &whole, i < 70000 ? 40 : i < 90000 ? 7 : 1 << 30);
	histogram_merge(&whole, &part);
	assert_int_equal(histogram_percentile(&whole, 20), 7);
	assert_int_equal(histogram_percentile(&whole, 21), 40);
	assert_int_equal(histogram_percentile(&whole, 90), 40);
	assert_int_equal(histogram_percentile(&whole, 91), 1 << 30);
	histogram_clear(&whole);
	histogram_clear(&part);
}

static void add_helper(struct model *model, const struct thread *first, const char *name)
{
	struct thread *helper =
		model_thread(model, first->process->host, first->tid, first->tid + 1, 0);

	model_thread_rename(model, helper, name);
	helper->helper = true;
}

static void a_kernel_trace_adds_no_process_to_the_traced(void **state)
{
	g_autoptr(Stacks) stacks = stacks_create();
	g_autoptr(Model) model = model_create(&stacks->sink, NULL);
	struct host *host = model_host(model, "host", NULL);
	struct thread *child = model_thread(model, host, 10, 10, 0);
	struct thread *program = model_thread(model, host, 20, 20, 0);
	struct thread *stranger = model_thread(model, host, 30, 30, 0);
	struct thread *emitter = model_thread(model, host, 40, 40, 0);

	(void) state;
	add_helper(model, program, "threadline");
	add_helper(model, stranger, "stranger-ust");
	model_thread_set_parent(child, program);
	model_point(model, stranger,
		    &(struct point){ POINT_SCHED, 1, .sched = { CPU_RUNNING, 0 } });
	model_point(model, emitter,
		    &(struct point){ POINT_MARK, 2, .mark = { "app:event", 0, NULL } });
	model_finish(model);

	g_autoptr(GHashTable) traced = stacks_traced_processes(stacks, model);

	assert_true(g_hash_table_contains(traced, program->process));
	assert_false(g_hash_table_contains(traced, stranger->process));
	assert_true(g_hash_table_contains(traced, child->process));
	assert_true(g_hash_table_contains(traced, emitter->process));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(journal_has_the_selected_calls_in_order),
		cmocka_unit_test(profile_counts_recursion_once_and_splits_time),
		cmocka_unit_test(coroutines_stay_balanced_under_any_selection),
		cmocka_unit_test(percentiles_keep_their_stated_error),
		cmocka_unit_test(counts_outgrow_their_bytes),
		cmocka_unit_test(a_kernel_trace_adds_no_process_to_the_traced),
	};

	return cmocka_run_group_tests_name("analyses", tests, NULL, NULL);
}
