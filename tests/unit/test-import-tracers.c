/* SPDX-License-Identifier: MIT */
/* Chrome's JSON and ftrace's text, in the forms that their specifications allow. */
#include "tests/unit/import-script.h"

#define SLICES                                                                           \
	"{'ph':'E','ts':3,'pid':1,'tid':2},"                                             \
	"{'ph':'X','name':'f','ts':0,'dur':1.001,'pid':1,'tid':2},"                      \
	"{'ph':'B','name':'main','ts':0,'pid':1,'tid':2,'args':{'name':'x','ts':[{}]}}," \
	"{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'io'}}"

TEST(chrome_has_several_containers)
{
	const char *const *logs = LIST(
		"[" SLICES "]", "[" SLICES, "[\n" SLICES ",\n", "[" SLICES ",]", "[" SLICES ",{}]",
		"{'a':[{'ph':'X'}],'traceEvents':[" SLICES "],'b':{'traceEvents':[1]}}",
		"{'traceEvents':[{},]}\n{'traceEvents':[" SLICES ",],'a':1}",
		"// saved by hand\n{'traceEvents':[" SLICES);

	for (; *logs; logs++)
		assert_json(assert_script, *logs, NULL, "1/2=io: main@0( f@0( )1001 )3000");
}

TEST(chrome_faults_name_the_event)
{
	assert_json(assert_refused, "[" SLICES ",{'ph':'X','name':'g','dur':1}]", NULL,
		    "log:1 (event 5): the event has no \"ts\"");
	assert_json(assert_refused, "[" SLICES ",\n{'ph':'X','na", NULL,
		    "log:2: the file ends inside this object");
	assert_json(assert_script, "[\n{'ph':'X',,},\n" SLICES ",\n{'ph':'X','na",
		    OPTIONS(.lenient = true), "1/2=io: main@0( f@0( )1001 )3000");
}

TEST(a_damaged_event_is_the_only_fault_of_its_file)
{
	g_auto(Outcome) got =
		import_text("{\"traceEvents\":[\n{\"ph\":,},\n"
			    "{\"ph\":\"X\",\"name\":\"f\",\"ts\":0,\"dur\":1,\"tid\":2}\n"
			    "],\n\"displayTimeUnit\":\"ns\"\n}\n",
			    OPTIONS(.lenient = true));

	assert_string_equal(got.script, "2: f@0( )1000");
	assert_int_equal(got.faults, 1);
}

TEST(chrome_flows_become_messages)
{
	const char *log =
		"[{'ph':'f','name':'job','id':7,'ts':5,'tid':3},"
		"{'ph':'s','name':'job','id':7,'ts':0,'tid':1},"
		"{'ph':'s','name':'job','id':8,'ts':0,'tid':1},"
		"{'ph':'t','name':'job','id':7,'ts':2,'tid':2},"
		"{'ph':'C','name':'heap','ts':2},{'ph':'i','name':'tick','ts':6,'tid':3},"
		"{'ph':'X','name':'a','ts':7,'dur':1,'tid':3,'bind_id':1,'flow_out':true},"
		"{'ph':'X','name':'b','ts':9,'dur':1,'tid':2,'bind_id':1,'flow_in':true}]";

	assert_json(assert_script, log, NULL,
		    "1: job>2@0..2000\n2: job>3@2000..5000 b@9000( )10000\n"
		    "3: !tick@6000 a@7000( a>2@7000..9000 )8000");
	assert_json(assert_noted, log, NULL, "left out 1 flow with only one end");
	assert_json(assert_noted, log, NULL, "not a call: 1 counter value");
}

TEST(ftrace_options_do_not_change_the_calls)
{
	const char *const *logs = LIST(
		"# tracer: function_graph\n#\n"
		" 5.000010 |   0)     a-b-7     |               |  outer() {\n"
		" 5.000011 |   0)     a-b-7     |   0.500 us    |    inner [mod]();\n"
		" 5.000012 |   0)     a-b-7     |               |    /* f(); */\n"
		" 5.000022 |   0)     a-b-7     | + 12.250 us   |  }\n (Overruns: 0)\n",
		"  10 us |   0)  a-b-7  |  d..1. |               |  outer(p=0x1, n=(2)) { /* <-x+0x4/0x9 */\n"
		"  11 us |   0)  a-b-7  |  d..1. |   ==========> |\n"
		"  11 us |   0)  a-b-7  |  d..1. |   0.500 us    |    inner [mod](x=1); /* ret=0x0 */\n"
		"  22 us |   0)  a-b-7  |  d..1. | + 12.250 us   |  } /* outer ret=-22 */\n",
		"cpus=2\n"
		"   a-b-7  [001]  5.000010: funcgraph_entry:                   |  outer() {\n"
		"   a-b-7  [001] d..1.  5.000011: funcgraph_entry:        0.500 us   |    inner [mod](); (ret=0)\n"
		"   a-b-7  [001]  5.000012: sched_waking:   comm=x pid=9\n"
		"   a-b-7     0d..1. 5.000022000: funcgraph_exit:       + 12.250 us  |  } (ret=-22)\n");

	for (; *logs; logs++)
		assert_script(*logs, NULL, "7=a-b: outer@0( inner [mod]@1000( )1500 )12250");
}

TEST(ftrace_follows_a_task_across_cpus)
{
	const char *log = " 0)               |  read() {\n"
			  " 0)               |    schedule() {\n"
			  " 1)   1.000 us    |  halt();\n"
			  " ------------------------------------------\n"
			  " 1)    <idle>-0    =>     cat-42    \n"
			  " ------------------------------------------\n\n"
			  " 1)   5.000 us    |    } /* schedule */\n"
			  " 1)   7.000 us    |  } /* read */\n"
			  " 0)    cat-42    =>     sh-9    \n"
			  " 0) $ 1234567 us |  wait();\n";

	assert_script(log, NULL,
		      "42=cat: read@0( schedule@0( )5000 )7000\n43=swapper/1: halt@0( )1000\n"
		      "9=sh: wait@0( )1234567000");
	assert_noted(log, NULL, "no timestamps");
}

TEST(ftrace_durations_outrank_coarse_timestamps)
{
	assert_script(" 1.000010 |  0) a-1 |               |  f() {\n"
		      " 1.000010 |  0) a-1 |   0.100 us    |    g();\n"
		      " 1.000012 |  0) a-1 |   0.300 us    |    h();\n"
		      " 1.000012 |  0) a-1 |   1.500 us    |  }\n",
		      NULL, "1=a: f@0( g@0( )100 h@1200( )1500 )1500");
}

TEST(ftrace_survives_a_wrapped_buffer)
{
	g_auto(Outcome) got = import_text(" 1.000010 |  0) a-1 |   1.000 us    |      leaf();\n"
					  " 1.000012 |  0) a-1 |   5.000 us    |    } /* older */\n"
					  " 1.000013 |  0) a-1 |               |    cut() {\n"
					  "CPU:0 [LOST 12 EVENTS]\n"
					  " 1.000020 |  0) a-1 |               |  last() {\n",
					  NULL);

	assert_string_equal(
		got.script,
		"1=a: older@0( leaf@3000( )4000 )5000 cut@6000( )6000gap last@13000( )13000open");
	assert_int_equal(got.lost_events, 12);
	assert_refused("# tracer: function_graph\n 0)   1.000 us    |  f();\n 0)   1.0", NULL,
		       "log:3: this is not a line of the function_graph tracer");
}

TEST(ftrace_may_have_a_title)
{
	const char *log = "Capture from the test board, second run\n$ cat trace\n\n"
			  " 0)               |  vfs_read() {\n"
			  " 0)   1.250 us    |    rw_verify_area();\n"
			  " 0)   4.500 us    |  }\n";

	assert_script(log, NULL, "1=task on CPU 0: vfs_read@0( rw_verify_area@0( )1250 )4500");
	assert_noted(log, NULL, "passed over 2 lines");
	assert_refused("# tracer: nop\n cat-7 [000] 5.647576: sched_wakeup: comm=sh pid=9\n", NULL,
		       "log: it comes from another tracer than function_graph");
	assert_refused("# tracer: function_graph\n 0)  f() {\n 0)  }\n", NULL,
		       "log:2: this is not a line of the function_graph tracer");
}

TEST(ftrace_records_may_be_raw)
{
	const char *const *logs = LIST(
		"cpus=1\n"
		" cat-410 [000] 100.000010: funcgraph_entry:  func=0xa100 depth=0\n"
		" cat-410 [000] 100.000012: funcgraph_entry:  func=0xa500 depth=1\n"
		" cat-410 [000] 100.000013: funcgraph_exit:   func=0xa500 depth=1 overrun=0 calltime=0x17487716e0 rettime=0x1748771ac8\n"
		" cat-410 [000] 100.000015: funcgraph_exit:   func=0xa100 depth=0 overrun=0 calltime=0x1748770f10 rettime=0x1748772298\n",
		" cat-410 [000] d..1. 100.000010: funcgraph_entry: func=0xa100 depth=0 args=ARRAY[]\n"
		" cat-410 [000] d..1. 100.000013: funcgraph_exit:  func=0xa500 calltime=7000 rettime=8000 overrun=0 depth=1\n"
		" cat-410 [000] d..1. 100.000015: funcgraph_exit:  func=0xa100 retval=0x0 calltime=5000 rettime=10000 depth=0\n",
		" cat-410 [000] 100.000010: funcgraph_entry: --> 0xa100 (0)\n"
		" cat-410 [000] 100.000012: funcgraph_entry: --> 0xa500 (1)\n"
		" cat-410 [000] 100.000013: funcgraph_exit:  <-- 0xa500 (1) (start: 17487716e0  end: 1748771ac8) over: 0\n"
		" cat-410 [000] 100.000015: funcgraph_exit:  <-- 0xa100 (0) (start: 1748770f10  end: 1748772298) over: 0\n");

	for (; *logs; logs++) {
		assert_script(*logs, NULL, "410=cat: 0xa100@0( 0xa500@2000( )3000 )5000");
		assert_noted(*logs, NULL, "named 2 functions by address; --symbols");
	}
}

TEST(a_flow_joins_two_spellings_of_an_accent)
{
	assert_script("[{\"ph\":\"s\",\"name\":\"caf\u00e9\",\"id\":1,\"tid\":1,\"ts\":0},\n"
		      " {\"ph\":\"f\",\"name\":\"cafe\u0301\",\"id\":1,\"tid\":2,\"ts\":1}]",
		      NULL, "1: caf\u00e9>2@0..1000\n2:");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chrome_has_several_containers),
		cmocka_unit_test(chrome_faults_name_the_event),
		cmocka_unit_test(a_damaged_event_is_the_only_fault_of_its_file),
		cmocka_unit_test(chrome_flows_become_messages),
		cmocka_unit_test(ftrace_options_do_not_change_the_calls),
		cmocka_unit_test(ftrace_follows_a_task_across_cpus),
		cmocka_unit_test(ftrace_durations_outrank_coarse_timestamps),
		cmocka_unit_test(ftrace_survives_a_wrapped_buffer),
		cmocka_unit_test(ftrace_may_have_a_title),
		cmocka_unit_test(ftrace_records_may_be_raw),
		cmocka_unit_test(a_flow_joins_two_spellings_of_an_accent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
