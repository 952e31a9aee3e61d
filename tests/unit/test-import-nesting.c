/* SPDX-License-Identifier: MIT */
/* Stacks from rows in any order, with equal times, and with faults. */
#include "tests/unit/import-script.h"

#define SPANS "start,end,function,tid\n"
#define EVENTS "time,event,function,tid\n"

TEST(equal_times_keep_the_order_of_the_file)
{
	assert_script(EVENTS "0,enter,a,1\n0,enter,z,1\n0,exit,z,1\n0,enter,b,1\n5,enter,y,1\n"
			     "5,exit,y,1\n5,exit,b,1\n5,enter,x,1\n5,exit,x,1\n5,exit,a,1\n",
		      NULL, "1: a@0( z@0( )0 b@0( y@5( )5 )5 x@5( )5 )5");
}

TEST(equal_times_in_the_wrong_order_are_mended)
{
	assert_script(EVENTS "9,exit,a,1\n9,exit,c,1\n7,exit,z,1\n7,enter,z,1\n5,enter,c,1\n"
			     "5,exit,b,1\n0,enter,b,1\n0,enter,a,1\n",
		      NULL, "1: a@0( b@0( )5 c@5( z@7( )7 )9 )9");
}

TEST(equal_spans_follow_the_habit_of_the_file)
{
	const char *expected = "1: main@0( outer@1( inner@1( )2 )2 )9";

	assert_script(SPANS "0,9,main,1\n1,2,outer,1\n1,2,inner,1\n", NULL, expected);
	assert_script(SPANS "1,2,inner,1\n1,2,outer,1\n0,9,main,1\n", NULL, expected);
}

TEST(what_does_not_nest_is_refused_or_passed_over)
{
	const char *overlap = SPANS "0,10,a,1\n5,15,b,1\n";
	const char *stray = EVENTS "0,enter,a,1\n1,exit,b,1\n2,exit,a,1\n";
	const char *stranded =
		EVENTS "0,enter,a,1\n1,enter,b,1\n2,exit,a,1\n3,enter,c,1\n4,exit,,1\n";

	assert_refused(overlap, NULL,
		       "log:3: 'b' starts inside 'a' of line 2 but ends 5 ns after it");
	assert_script(overlap, OPTIONS(.lenient = true), "1: a@0( b@5( )10 )10");
	assert_refused(stray, NULL, "log:3: the exit from 'b' has no entry in thread 1");
	assert_script(stray, OPTIONS(.lenient = true), "1: a@0( )2");
	assert_refused(stranded, NULL,
		       "log:3: 'b' is still running when its caller exits on line 4");
	assert_script(stranded, OPTIONS(.lenient = true), "1: a@0( b@1( )2unwound )2 c@3( )4");
}

TEST(a_call_without_an_exit_stays_open)
{
	assert_script(EVENTS "-5,enter,a,1\n0,enter,b,2\n4,exit,b,2\n", NULL,
		      "1: a@0( )9open\n2: b@5( )9");
}

TEST(depth_has_a_limit)
{
	g_autoptr(GString) events = g_string_new(EVENTS), spans = g_string_new(SPANS);

	for (int i = 0; i <= 100000; i++) {
		g_string_append_printf(events, "%d,enter,f,1\n", i);
		g_string_append_printf(spans, "%d,%d,f,1\n", i, 300000 - i);
	}
	assert_refused(events->str, NULL, "log:100002: calls are nested deeper than the limit");
	assert_refused(spans->str, OPTIONS(.lenient = true), "log:100002: calls are nested deeper");
}

struct generator {
	GRand *random;
	GPtrArray *events, *spans;
	GString *script;
	int tid, now;
};

/* Calls often start or end together, but never both, which would leave the truth in doubt. */
static void generate_call(struct generator *generator, int depth)
{
	int start = generator->now, name = generator->spans->len;
	bool pads_start = g_rand_boolean(generator->random);

	g_ptr_array_add(generator->spans, NULL);
	g_ptr_array_add(generator->events,
			g_strdup_printf("%d,enter,f%d,%d\n", start, name, generator->tid));
	g_string_append_printf(generator->script, " f%d@%d(", name, start);
	generator->now += pads_start;
	for (int i = depth < 5 ? g_rand_int_range(generator->random, depth < 2, 4) : 0; i > 0; i--)
		generate_call(generator, depth + 1);
	generator->now += !pads_start;
	g_string_append_printf(generator->script, " )%d", generator->now);
	g_ptr_array_add(generator->events,
			g_strdup_printf("%d,exit,f%d,%d\n", generator->now, name, generator->tid));
	generator->spans->pdata[name] =
		g_strdup_printf("%d,%d,f%d,%d\n", start, generator->now, name, generator->tid);
}

static char *shuffled(GRand *random, const char *header, GPtrArray *rows)
{
	GString *text = g_string_new(header);

	while (rows->len > 0) {
		g_autofree char *row =
			g_ptr_array_steal_index_fast(rows, g_rand_int_range(random, 0, rows->len));

		g_string_append(text, row);
	}
	return g_string_free(text, FALSE);
}

TEST(shuffled_rows_give_the_true_stacks_through_temporary_files)
{
	for (guint32 seed = 0; seed < 100; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GPtrArray) events = g_ptr_array_new(), spans = g_ptr_array_new();
		g_autoptr(GString) script = g_string_new(NULL);
		struct generator generator = { random, events, spans, script, 0, 0 };

		for (generator.tid = 1; generator.tid <= 9; generator.tid++, generator.now = 0) {
			g_string_append_printf(script, "%s%d:", script->len ? "\n" : "",
					       generator.tid);
			generate_call(&generator, 0);
		}

		g_autofree char *by_event = shuffled(random, EVENTS, events);
		g_autofree char *by_span = shuffled(random, SPANS, spans);

		assert_script(by_event, OPTIONS(.run_length = 1 + seed * 7), script->str);
		assert_script(by_span, OPTIONS(.run_length = 1 + seed * 7), script->str);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_times_keep_the_order_of_the_file),
		cmocka_unit_test(equal_times_in_the_wrong_order_are_mended),
		cmocka_unit_test(equal_spans_follow_the_habit_of_the_file),
		cmocka_unit_test(what_does_not_nest_is_refused_or_passed_over),
		cmocka_unit_test(a_call_without_an_exit_stays_open),
		cmocka_unit_test(depth_has_a_limit),
		cmocka_unit_test(shuffled_rows_give_the_true_stacks_through_temporary_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
