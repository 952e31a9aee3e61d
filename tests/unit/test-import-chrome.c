/* SPDX-License-Identifier: MIT */
/* Trace events as real tools write them: unfinished, rounded, overlapping and asynchronous. */
#include "tests/unit/import-script.h"

#define EVENT(phase, name, time, rest) \
	"{'ph':'" phase "','name':'" name "','tid':1,'ts':" #time rest "},"
#define X(name, time, duration) EVENT("X", name, time, ",'dur':" #duration)
#define B(name, time) EVENT("B", name, time, "")
#define E(name, time) EVENT("E", name, time, "")
#define ASYNC(phase, name, time, id) EVENT(phase, name, time, ",'id':" #id)

#define assert_calls(events, expected) assert_json(assert_script, "[" events, NULL, "1: " expected)
#define assert_told(events, note) assert_json(assert_noted, "[" events, NULL, note)

TEST(a_span_without_a_duration_stays_open)
{
	assert_calls(EVENT("X", "serve", 0, "") X("parse", 10, 30),
		     "serve@0( parse@10000( )40000 )40000open");
	assert_calls(X("a", 0, -1) B("b", 1) E("b", 2) E("", 3) X("c", 4, -1),
		     "a@0( b@1000( )2000 c@4000( )4000open )4000open");
	assert_calls(X("task", 0, 5) B("lost", 1) X("next", 7, 1),
		     "task@0( lost@1000( )5000unwound )5000 next@7000( )8000");
}

TEST(an_overlap_within_the_resolution_is_rounding)
{
	assert_calls(X("compile", 100, 50) X("emit", 120, 31),
		     "compile@0( emit@20000( )50000 )50000");
	assert_told(X("compile", 100, 50) X("emit", 120, 31),
		    "shortened 1 call by at most 1.00 us");
	assert_calls(X("a", 0, 11) X("in", 5, 6) X("b", 10, 5),
		     "a@0( in@5000( )10000 )10000 b@10000( )15000");
	assert_calls(X("a", 0.0, 1.5) X("b", 0.7, 0.9), "a@0( b@700( )1500 )1500");
	assert_calls(X("a", 0.0004, 0.0104) X("b", 0.0055, 0.0055), "a@0( b@6( )10 )10");
	/* As doubles, these starts are multiples of a quarter microsecond. */
	assert_calls(X("a", 1700000000000000.0, 2.001) X("b", 1700000000000001.25, 0.9),
		     "a@0( b@1250( )2001 )2001");
	assert_told(X("a", 0, 1.5) X("b", 0.7, 1.0), "1 call overlapped");
}

TEST(a_true_overlap_goes_on_another_stack)
{
	assert_calls(X("upload", 0, 600) X("download", 200, 900),
		     "upload@0( |1 download@200000( |0 )600000 |1 )1100000 |0");
	assert_told(X("upload", 0, 600) X("download", 200, 900), "1 call overlapped");
	/* The callee follows its caller, and the stack is used again. */
	assert_calls(X("a", 0, 6) X("b", 2, 9) X("c", 7, 2) B("d", 20) E("d", 26) X("e", 22, 9),
		     "a@0( |1 b@2000( |0 )6000 |1 c@7000( )9000 )11000 |0 "
		     "d@20000( |1 e@22000( |0 )26000 |1 )31000 |0");
}

TEST(a_name_may_be_empty)
{
	assert_calls(X("outer", 0, 90) X("", 10, 20) "{'ph':'B','tid':1,'ts':40}," E("", 50),
		     "outer@0( (unnamed)@10000( )30000 (unnamed)@40000( )50000 )90000");
}

TEST(an_end_closes_the_innermost_call)
{
	assert_calls(B("load 3", 0) E("load", 70) B("load 4", 70) E("load", 80),
		     "load 3@0( )70000 load 4@70000( )80000");
	assert_calls(B("load", 0) B("load 3", 1) E("load", 2) E("load", 3),
		     "load@0( load 3@1000( )2000 )3000");
	assert_calls(B("a", 0) B("b", 1) E("a", 2) E("b", 2) B("a", 2) E("a", 3),
		     "a@0( b@1000( )2000 )2000 a@2000( )3000");
}

TEST(names_tell_which_events_are_missing)
{
	assert_calls(B("a", 0) B("thrown", 1) E("a", 2) X("z", 3, 1),
		     "a@0( thrown@1000( )2000unwound )2000 z@3000( )4000");
	assert_calls(E("before", 0) B("a", 1) E("stray", 2) E("a", 3), "a@1000( )3000");
	assert_told(E("before", 0) B("a", 1) E("stray", 2) E("a", 3), "left out 2 ends");
}

TEST(slices_and_pairs_that_start_together_nest)
{
	assert_calls(X("x", 0, 1) B("b", 0) E("b", 2), "b@0( x@0( )1000 )2000");
	assert_calls(B("b", 0) E("b", 1) X("x", 0, 2), "x@0( b@0( )1000 )2000");
	assert_calls(X("x", 0, 1) B("b", 0) E("b", 1), "x@0( b@0( )1000 )1000");
	assert_calls(B("b", 0) X("x", 0, 1) E("b", 1), "b@0( x@0( )1000 )1000");
	assert_calls(X("x", 0, 0) B("b", 0) E("b", 1), "x@0( )0 b@0( )1000");
	assert_calls(B("b", 0) X("x", 0, 0) E("b", 1), "b@0( x@0( )0 )1000");
	assert_calls(X("x", 0, 1) B("z", 0) E("z", 0), "x@0( z@0( )0 )1000");
	assert_calls(B("z", 0) E("z", 0) B("b", 0) X("x", 0, 1) E("b", 2),
		     "z@0( )0 b@0( x@0( )1000 )2000");
	assert_calls(B("a", 0) B("z", 1) E("z", 1) E("a", 1) X("x", 1, 1),
		     "a@0( z@1000( )1000 )1000 x@1000( )2000");
}

TEST(async_spans_nest_within_their_id)
{
	assert_calls(
		ASYNC("b", "Source", 10, 0) ASYNC("b", "Source", 20, 0) ASYNC("e", "Source", 50, 0)
			ASYNC("e", "Source", 80, 0) X("Frontend", 0, 100),
		"Frontend@0( |1 Source@10000( |0 |1 Source@20000( |0 |1 )50000 |0 |1 )80000 |0 )100000");
	assert_calls(ASYNC("b", "get", 0, 1) ASYNC("S", "get", 1, 2) ASYNC("F", "get", 2, 2)
			     ASYNC("e", "put", 3, 1) EVENT("n", "tick", 4, ""),
		     "|1 get@0( |0 |2 get@1000( |0 |2 )2000 |0 |1 )3000 |0 !tick@4000");
	assert_told(ASYNC("b", "get", 0, 1) ASYNC("e", "put", 3, 1), "ended 1 async span at");
	assert_calls(ASYNC("b", "get", 0, 1) ASYNC("e", "put", 3, 1) ASYNC("e", "get", 5, 1),
		     "|1 get@0( |0 |1 )5000 |0");
}

#define REQUEST(phase, process, time) \
	"{'ph':'" phase "','name':'get','id':1,'pid':" #process ",'ts':" #time "},"

TEST(processes_may_use_one_async_id_or_share_a_span)
{
	assert_json(assert_script,
		    "[" REQUEST("b", 1, 0) REQUEST("b", 2, 1) REQUEST("e", 1, 4) REQUEST("e", 2, 8),
		    NULL, "1/1: |1 get@0( |0 |1 )4000 |0\n2/2: |1 get@1000( |0 |1 )8000 |0");
	assert_json(assert_noted, "[" REQUEST("b", 1, 0) REQUEST("e", 2, 8), NULL,
		    "put 1 async span");
}

TEST(a_syntax_error_is_quoted)
{
	g_auto(Outcome) outcome =
		import_text("[{\"ph\":\"X\",\"ts\":0,\"args\":{\"loss\":NaN}}]", NULL);

	assert_contains(outcome.script, "\"loss\":NaN");
}

#define SOURCE(header, start, end)                                            \
	EVENT("b", "Source", start, ",'id':0,'args':{'detail':'" header "'}") \
	ASYNC("e", "Source", end, 0)

TEST(clang_writes_callees_first_and_ends_with_sums)
{
	assert_json(assert_script, "[" SOURCE("in.h", 0, 1) SOURCE("out.h", 0, 2),
		    OPTIONS(.detail = true),
		    "1: |1 Source out.h@0( |0 |1 Source in.h@0( |0 |1 )1000 |0 |1 )2000 |0");
	assert_calls(
		X("Total cost", 0, 9) "{'ph':'X','name':'Total Frontend','tid':2,'ts':0,'dur':9,"
				      "'args':{'count':1,'avg ms':0}}",
		"Total cost@0( )9000");
}

TEST(bulk_beside_the_events_is_no_fault)
{
	g_autofree char *bulk = g_strnfill(3 << 20, 'x');
	g_autofree char *log =
		g_strdup_printf("{'systemTraceEvents':'%s','traceEvents':[" EVENT(
					"X", "f", 0, ",'args':{'png':'%s'},'dur':1") "{}]}",
				bulk, bulk);

	assert_json(assert_script, log, NULL, "1: f@0( )1000");
	assert_json(assert_noted, log, NULL, "\"systemTraceEvents\"");
}

TEST(a_file_without_calls_says_what_it_holds)
{
	assert_json(assert_refused,
		    "{'samples':[{}],'traceEvents':[" EVENT("C", "heap", 0, "") "{}]}", NULL,
		    "log: it holds no calls or messages, only what import leaves out: "
		    "1 counter value, \"samples\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_span_without_a_duration_stays_open),
		cmocka_unit_test(an_overlap_within_the_resolution_is_rounding),
		cmocka_unit_test(a_true_overlap_goes_on_another_stack),
		cmocka_unit_test(a_name_may_be_empty),
		cmocka_unit_test(an_end_closes_the_innermost_call),
		cmocka_unit_test(names_tell_which_events_are_missing),
		cmocka_unit_test(slices_and_pairs_that_start_together_nest),
		cmocka_unit_test(async_spans_nest_within_their_id),
		cmocka_unit_test(processes_may_use_one_async_id_or_share_a_span),
		cmocka_unit_test(a_syntax_error_is_quoted),
		cmocka_unit_test(clang_writes_callees_first_and_ends_with_sums),
		cmocka_unit_test(bulk_beside_the_events_is_no_fault),
		cmocka_unit_test(a_file_without_calls_says_what_it_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
