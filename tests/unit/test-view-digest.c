/* SPDX-License-Identifier: MIT */
/* What `view` keeps of a trace: bounded whatever the input, and exact in its totals. */
#include "cli/view/digest.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define FUNCTIONS 12
#define BUDGET 1000

struct truth {
	uint64_t calls;
	int64_t total_ns, self_ns, max_ns;
	unsigned int open;
};

struct fixture {
	struct digest *digest;
	struct model *model;
	struct thread *thread, *other;
	const struct function *functions[FUNCTIONS];
	struct truth truth[FUNCTIONS];
	GArray *durations;
	GRand *random;
	int64_t now_ns;
};

static int set_up(void **state)
{
	struct fixture *f = g_new0(struct fixture, 1);

	f->digest = digest_create(BUDGET, (struct time_span){ INT64_MIN, INT64_MAX }, &f->model);
	f->model = model_create(&f->digest->sink, NULL);

	struct host *host = model_host(f->model, "host", NULL);

	f->thread = model_thread(f->model, host, 1, 1, 0);
	f->other = model_thread(f->model, host, 1, 2, 0);
	for (int i = 0; i < FUNCTIONS; i++)
		f->functions[i] = model_function_named(f->model, (char[]){ 'a' + i, 0 }, NULL, 0);
	f->durations = g_array_new(FALSE, FALSE, sizeof(int64_t));
	f->random = g_rand_new_with_seed(1);
	*state = f;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	model_destroy(f->model);
	digest_destroy(f->digest);
	g_array_unref(f->durations);
	g_rand_free(f->random);
	g_free(f);
	return 0;
}

static void finish(struct fixture *f)
{
	model_finish(f->model);
	digest_finish(f->digest, f->model);
}

/* A random function that makes up to FANOUT calls, and exactly one if FANOUT is 1. */
static int64_t call(struct fixture *f, int levels, int fanout)
{
	int index = g_rand_int_range(f->random, 0, FUNCTIONS);
	int callees = levels > 1 ? g_rand_int_range(f->random, fanout == 1, fanout + 1) : 0;
	struct truth *truth = &f->truth[index];
	int64_t start_ns = f->now_ns, inside_ns = 0;

	model_enter(f->model, f->thread, f->functions[index], f->now_ns, false);
	truth->open++;
	while (callees-- > 0)
		inside_ns += call(f, levels - 1, fanout);
	f->now_ns += 1 << g_rand_int_range(f->random, 0, 12);
	model_leave(f->model, f->thread, f->now_ns, CALL_RETURNED);

	int64_t duration_ns = f->now_ns - start_ns;

	truth->calls++;
	truth->total_ns += --truth->open == 0 ? duration_ns : 0;
	truth->self_ns += duration_ns - inside_ns;
	truth->max_ns = MAX(truth->max_ns, duration_ns);
	g_array_append_val(f->durations, duration_ns);
	return duration_ns;
}

static void assert_exact_totals(const struct fixture *f)
{
	const GPtrArray *nodes = f->digest->tally.nodes;

	for (int i = 0; i < FUNCTIONS; i++) {
		struct truth sum = { 0 };

		for (guint j = 0; j < nodes->len; j++) {
			const struct node *node = nodes->pdata[j];

			if (node->function != f->functions[i])
				continue;
			sum.calls += node->calls;
			sum.total_ns += node->recursive ? 0 : node->total_ns;
			sum.self_ns += node->self_ns;
			sum.max_ns = MAX(sum.max_ns, node->max_ns);
		}
		assert_int_equal(sum.calls, f->truth[i].calls);
		assert_int_equal(sum.total_ns, f->truth[i].total_ns);
		assert_int_equal(sum.self_ns, f->truth[i].self_ns);
		assert_int_equal(sum.max_ns, f->truth[i].max_ns);
	}
}

struct census {
	uint64_t spans, kept, merged;
	int64_t kept_ns, merged_ns;
};

static struct census count_spans(const struct span_store *store)
{
	struct census census = { 0 };

	for (guint i = 0; i < store->rows->len; i++) {
		const GArray *spans = ((struct span_row *) store->rows->pdata[i])->spans;

		for (guint j = 0; j < spans->len; j++) {
			const struct span *span = &g_array_index(spans, struct span, j);

			assert_true(j == 0 || span[-1].end_ns <= span->start_ns);
			census.spans++;
			census.kept += !span->merged;
			census.merged += span->merged;
			census.kept_ns += span->merged ? 0 : span->end_ns - span->start_ns;
			census.merged_ns += span->merged ? span->value_ns : 0;
		}
	}
	return census;
}

static struct slice sum_slices(const struct tally *tally, size_t *count)
{
	struct slice sum = { 0 };

	for (guint i = 0; i < tally->nodes->len; i++) {
		const GArray *slices = ((struct node *) tally->nodes->pdata[i])->slices;

		for (guint j = 0; slices && j < slices->len; j++) {
			const struct slice *slice = &g_array_index(slices, struct slice, j);

			assert_true(j == 0 || slice[-1].index < slice->index);
			sum.calls += slice->calls;
			sum.total_ns += slice->total_ns;
			++*count;
		}
	}
	return sum;
}

static void calls_up_to_the_budget_are_all_kept(void **state)
{
	struct fixture *f = *state;

	for (int i = 0; i < BUDGET; i++)
		call(f, 1, 0);
	finish(f);
	assert_int_equal(count_spans(&f->digest->spans[SPANS_CALLS]).kept, BUDGET);
}

static void exactly_the_short_calls_are_merged(void **state)
{
	struct fixture *f = *state;
	const struct span_store *store = &f->digest->spans[SPANS_CALLS];
	const struct tally *tally = &f->digest->tally;
	struct census expected = { 0 };
	size_t slices = 0;

	f->digest->tally.slice_budget = BUDGET;
	while (f->durations->len < 100 * BUDGET)
		call(f, 9, 4);
	finish(f);
	for (guint i = 0; i < f->durations->len; i++) {
		int64_t duration_ns = g_array_index(f->durations, int64_t, i);
		bool is_short = duration_ns < store->threshold_ns;

		*(is_short ? &expected.merged : &expected.kept) += 1;
		*(is_short ? &expected.merged_ns : &expected.kept_ns) += duration_ns;
	}

	struct census census = count_spans(store);
	struct slice sliced = sum_slices(tally, &slices);

	assert_in_range(census.spans, BUDGET / 4, BUDGET + store->rows->len);
	assert_in_range(census.kept, 1, BUDGET);
	assert_int_equal(census.kept, expected.kept);
	assert_int_equal(census.kept_ns, expected.kept_ns);
	assert_int_equal(census.merged, expected.merged);
	assert_int_equal(census.merged_ns, expected.merged_ns);
	assert_int_equal(sliced.calls, expected.merged);
	assert_int_equal(sliced.total_ns, expected.merged_ns);
	assert_in_range(slices, 1, BUDGET + tally->nodes->len);
	assert_exact_totals(f);
}

static void totals_stay_exact_when_the_tree_is_full(void **state)
{
	struct fixture *f = *state;

	f->digest->tally.node_budget = 200;
	while (f->durations->len < 50 * BUDGET)
		call(f, 9, 4);
	finish(f);
	assert_in_range(f->digest->tally.nodes->len, 100, 200 + 2 * FUNCTIONS);
	assert_exact_totals(f);
}

static void totals_stay_exact_beyond_the_drawn_depth(void **state)
{
	struct fixture *f = *state;

	call(f, TALLY_MAX_DEPTH + 1500, 1);
	finish(f);
	assert_int_equal(f->digest->deep_calls, 1500);
	assert_int_equal(f->digest->spans[SPANS_CALLS].rows->len, TALLY_MAX_DEPTH);
	assert_exact_totals(f);
}

static void a_short_call_that_never_ends_is_kept(void **state)
{
	struct fixture *f = *state;
	const struct span_store *store = &f->digest->spans[SPANS_CALLS];

	for (int i = 0; i < 10 * BUDGET; i++)
		call(f, 1, 0);
	model_enter(f->model, f->thread, f->functions[0], f->now_ns, false);
	finish(f);

	const GArray *spans = ((struct span_row *) store->rows->pdata[0])->spans;
	const struct span *last = &g_array_index(spans, struct span, spans->len - 1);

	assert_true(store->threshold_ns > 0);
	assert_int_equal(last->merged, 0);
	assert_int_equal(last->flags, CALL_OPEN);
}

static void merged_states_keep_the_time_on_each_cpu(void **state)
{
	struct fixture *f = *state;
	struct span_store *store = &f->digest->spans[SPANS_STATES];
	const int rounds = 5 * BUDGET;
	const struct sched_event round[] = {
		{ CPU_RUNNING, 0 }, { CPU_PREEMPTED, 0 }, { CPU_RUNNING, 1 }, { CPU_BLOCKED, 1 }
	};

	for (int i = 0; i < 4 * rounds; i++) {
		struct point point = { POINT_SCHED, f->now_ns, .sched = round[i % 4] };

		model_point(f->model, f->thread, &point);
		f->now_ns += 10 * (1 + i % 4);
	}
	model_thread_end(f->model, f->thread, f->now_ns);
	finish(f);
	assert_int_equal(store->rows->len, 4);
	assert_in_range(count_spans(store).spans, 4, BUDGET);
	for (int i = 0; i < 4; i++) {
		g_autoptr(GPtrArray) one = g_ptr_array_new();

		g_ptr_array_add(one, store->rows->pdata[i]);

		struct census census = count_spans(&(struct span_store){ .rows = one });

		assert_int_equal(census.kept_ns + census.merged_ns, rounds * 10 * (1 + i));
	}
}

static void wakeups_do_not_crowd_out_messages(void **state)
{
	struct fixture *f = *state;
	const struct link_sample *wakeups = &f->digest->links[LINK_WAKEUP];

	for (int i = 0; i < 10 * BUDGET; i++) {
		struct point point = { POINT_LINK, i,
				       .link = { .kind = LINK_WAKEUP, .to = f->other } };

		model_point(f->model, f->thread, &point);
		point.link.kind = LINK_MESSAGE;
		if (i % BUDGET == 0)
			model_point(f->model, f->thread, &point);
	}
	assert_int_equal(f->digest->links[LINK_MESSAGE].links->len, 10);
	assert_in_range(wakeups->links->len, f->digest->link_budget / 2, f->digest->link_budget);
	for (guint i = 0; i < wakeups->links->len; i++)
		assert_int_equal(g_array_index(wakeups->links, struct link, i).sent_ns,
				 i * wakeups->stride);
}

static void a_wait_that_a_dump_found_appears_once(void **state)
{
	struct fixture *f = *state;
	struct point dumped = { POINT_WAIT, 50,
				.wait = { .kind = "mutex", .start_ns = 10, .ongoing = true } };
	struct point ended = { POINT_WAIT, 80, .wait = { .kind = "mutex", .start_ns = 10 } };

	model_point(f->model, f->thread, &dumped);
	model_point(f->model, f->other, &dumped);
	model_point(f->model, f->thread, &ended);
	model_thread_end(f->model, f->thread, 100);
	finish(f);

	struct census census = count_spans(&f->digest->spans[SPANS_WAITS]);

	assert_int_equal(census.kept, 2);
	assert_int_equal(census.kept_ns, (80 - 10) + (100 - 10));
}

static void a_return_ends_a_wait_whose_end_was_lost(void **state)
{
	struct fixture *f = *state;
	struct point dumped = { POINT_WAIT, 50,
				.wait = { .kind = "mutex", .start_ns = 10, .ongoing = true } };

	model_enter(f->model, f->thread, f->functions[0], 5, false);
	model_point(f->model, f->thread, &dumped);
	model_leave(f->model, f->thread, 80, CALL_RETURNED);
	model_thread_end(f->model, f->thread, 1000);
	finish(f);
	assert_int_equal(count_spans(&f->digest->spans[SPANS_WAITS]).kept_ns, 50 - 10);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(calls_up_to_the_budget_are_all_kept),
		TEST(exactly_the_short_calls_are_merged),
		TEST(totals_stay_exact_when_the_tree_is_full),
		TEST(totals_stay_exact_beyond_the_drawn_depth),
		TEST(a_short_call_that_never_ends_is_kept),
		TEST(merged_states_keep_the_time_on_each_cpu),
		TEST(wakeups_do_not_crowd_out_messages),
		TEST(a_wait_that_a_dump_found_appears_once),
		TEST(a_return_ends_a_wait_whose_end_was_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
