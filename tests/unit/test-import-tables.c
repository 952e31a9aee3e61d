/* SPDX-License-Identifier: MIT */
/* CSV, JSON Lines and patterns: what rows mean, and the ways in which files get saved. */
#include "tests/unit/import-script.h"

#define SPANS "start,end,function,tid\n"
#define EVENTS "time,event,function,tid\n"
#define NESTED "7: main@0( f@1500( )2000 )3000"

TEST(every_spelling_gives_the_same_calls)
{
	const char *const *logs = LIST(
		SPANS "0,3000,main,7\n1500,2000,f,7\n",
		EVENTS "0,enter,main,7\n1500,ENTER,f,7\n2000,Exit,,7\n3000,return,main,7",
		"\xef\xbb\xbf" SPANS "0,3000,main,7\r\n\r\n1500,2000,f,7\r,,,\r\n",
		"Thread ID\tMethod\tStart Time (\u00b5s)\tElapsed [ns]\n7\tmain\t0\t3000\n07\tf\t1.5\t500\n",
		"sep=;\nMy calls\n\nstartUs;endUs;func;tid;\n0;3;main;7;\n1,5;2;f;7,0;\n",
		"\"start\", \"end\", \"name\", \"tid\"\n0us, 3us, \"main\", 7\n1.5us, 2us, \"f\", 7\n",
		SPANS "# a comment, \"unclosed\n\033[1m0\033[0m,3000,main,7E+00\n1500,2000,f,7\n",
		SPANS "-,-,,-\nus,us,,\n0,3,main,7\n" SPANS "1.5,2,f,7\n",
		"time_us,event,start_ns,end_ns,function,tid\n0,enter,,,main,7\n,,1500,2000,f,7\n3,exit,,,,7",
		"```csv\n" SPANS "0,0.000003,main,7\n1.5e-6,2E-06,f,7\n```",
		"{\"start\":0,\"dur\":3000,\"fn\":\"main\",\"tid\":7,\"x\":{\"tid\":[1]}}\n\n"
		"{\"tid\":\"7\",\"function\":\"f\",\"end_us\":2,\"start_us\":1.5,\"cpu\":null}",
		"[{\"start\":0,\"end\":3000,\"function\":\"main\",\"tid\":7},\n"
		" {\"start\":1500,\"end\":2000,\"function\":\"f\",\"tid\":7},]",
		"[{\"start\":0,\"end\":3000,\"function\":\"main\",\"tid\":7},] [\n"
		" {\"start\":1500,\"end\":2000,\"function\":\"f\",\"tid\":7},]");

	for (; *logs; logs++)
		assert_script(*logs, NULL, NESTED);
}

TEST(utf16_and_utf32_are_read)
{
	const char *text = SPANS "0,5,\u95a2\u6570\U0001F680,7\r\n";

	for (const char *const *encoding = LIST("UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32");
	     *encoding; encoding++) {
		gsize length;
		g_autofree char *bytes =
			g_convert(text, -1, *encoding, "UTF-8", NULL, &length, NULL);
		g_auto(Outcome) got = import_bytes(bytes, length, NULL);

		assert_string_equal(got.script, "7: \u95a2\u6570\U0001F680@0( )5");
	}
}

TEST(names_are_kept)
{
	assert_script(SPANS
		      "0,9,\"map<int, \"\"x\"\">\",1\n1,2,operator\"\"_km,1\n3,4,\"a\nb\",1\n",
		      NULL, "1: map<int, \"x\">@0( operator\"\"_km@1( )2 a\nb@3( )4 )9");
	assert_script(EVENTS "0,enter,caf\u00e9,1\n5,exit,cafe\u0301,1\n", NULL,
		      "1: caf\u00e9@0( )5");
	assert_script(SPANS "0,5,caf\xe9,1\n", NULL, "1: caf\xe9@0( )5");
}

TEST(the_unit_is_one_for_the_whole_file)
{
	const char *late_decimal = SPANS "1,2,a,1\n2,2.5,b,1\n";
	g_auto(Outcome) epoch =
		import_text(SPANS "1715938200.000000001,1715938200.000000004,a,1", NULL);

	assert_script(late_decimal, NULL, "1: a@0( )1000000000 b@1000000000( )1500000000");
	assert_noted(late_decimal, NULL, "took them as seconds");
	assert_noted(SPANS "1,2,a,1\n", NULL, "took them as nanoseconds");
	assert_script(late_decimal, OPTIONS(.time_unit_ns = 1000), "1: a@0( )1000 b@1000( )1500");
	assert_script("start_us,end,function,tid\n1,2,a,1\n", NULL, "1: a@0( )1000");
	assert_int_equal(epoch.origin_ns, 1715938200000000001);
	assert_string_equal(epoch.script, "1: a@0( )3");
}

TEST(a_comma_in_doubt_is_not_guessed)
{
	const char *doubtful = "start_us,end_us,function,tid\n0,\"1,234\",a,1\n";
	g_autofree char *settled = g_strconcat(doubtful, "0,0.5,b,1\n", NULL);

	assert_refused(doubtful, NULL,
		       "log:2: the comma in '1,234' may mark decimals or thousands");
	assert_script(doubtful, OPTIONS(.decimal_mark = ','), "1: a@0( )1234");
	assert_script(doubtful, OPTIONS(.decimal_mark = '.'), "1: a@0( )1234000");
	assert_refused("start;end;function;tid\n0;1.234;a;1\n", NULL,
		       "log:2: the point in '1.234'");
	assert_script(settled, NULL, "1: a@0( b@0( )500 )1234000");
	assert_script("start_us;end_us;function;tid\n0;1.234;a;1\n0;0,5;b;1\n", NULL,
		      "1: a@0( b@0( )500 )1234000");
}

TEST(other_headers_are_mapped)
{
	const char *log = "Zeit,Dauer,Was,Wer\n1,2,a,1\n";

	assert_refused(log, NULL, "log: found no header");
	assert_script(log,
		      OPTIONS(.columns = LIST("start_ms=Zeit", "duration_us=dauer", "function=Was",
					      "tid=Wer")),
		      "1: a@0( )2000");
	assert_refused(SPANS "1,2,a,1\n", OPTIONS(.columns = LIST("cpu=Kern")),
		       "log:1: --column names 'Kern'");
	assert_refused("start,end,Was\n1,2,a\n", NULL,
		       "log:1: the header has no function column (not recognised: 'Was')");
	assert_refused("start,end,name,tid\n1,,a,1\n", NULL, "log:2: the row has no event, end");
	assert_noted("start,end,function,Wer\n1,2,a,1\n", NULL, "did not use the columns 'Wer'");
}

TEST(threads_get_numbers_names_and_creators)
{
	assert_script("start,end,function,tid,ptid,name\n5,6,b,db,3,\n0,1,a,3,0,old\n2,3,a,3,,new\n"
		      ",,,9,db,idle\n",
		      NULL, "10=db<3: b@5( )6\n3=new: a@0( )1 a@2( )3\n9=idle<10:");
	assert_script("start,end,function,pid,tid\n0,5,a,10,1\n1,9,b,20,1\n", NULL,
		      "10/1: a@0( )5\n20/1: b@1( )9");
	assert_script("start,end,function,pid\n0,5,a,10\n", NULL, "10/10: a@0( )5");
	assert_script(SPANS "0,5,a,140737353971520\n", NULL, "1=140737353971520: a@0( )5");
	assert_refused("start,end,function,tid,ptid\n0,1,a,1,2\n0,1,a,2,1\n", NULL,
		       "log:2: thread 1 is among its own creators");
}

TEST(messages_reach_a_tid_or_a_name)
{
	assert_script(
		"time,event,function,tid,name,to,end\n0,message,go,1,,db,4\n1,send,,2,db,3,\n",
		NULL, "1: go>2@0..4\n2=db: >3@1\n3:");
}

TEST(cores_are_claimed_only_as_observed)
{
	/* 2 takes the core from 1, which is next seen on another; the last call names none. */
	assert_script(
		"time,event,function,tid,cpu\n0,enter,a,1,0\n10,enter,b,2,0\n20,exit,b,2,0\n"
		"30,enter,c,1,cpu1\n40,exit,c,1,1\n50,exit,a,1,1\n60,enter,d,1,\n70,exit,d,1,\n",
		NULL,
		"1: on0@0 a@0( off0@10 on1@30 c@30( )40 )50 off1@50 d@60( )70\n"
		"2: on0@10 b@10( )20 off0@20");
	assert_script("start,end,function,tid,cpu\n0,9,a,1,0\n2,4,b,1,1\n9,12,c,1,0\n", NULL,
		      "1: on0@0 a@0( off0@2 on1@2 b@2( )4 off1@4 on0@4 )9 c@9( )12 off0@12");
}

TEST(faulty_rows_are_refused_or_counted)
{
	static const struct {
		const char *row, *message;
	} cases[] = {
		{ "x,2,f,7\n", "log:3: the time 'x' is not a number" },
		{ "#DIV/0!,2,f,7\n", "log:3: the time '#DIV/0!' is not a number" },
		{ "2,1,f,7\n", "log:3: the row ends before it starts" },
		{ "1,,f,7\n", "log:3: the row has no event, end or duration" },
		{ "1,2,,7\n", "log:3: the row has no function" },
		{ "1,2,f\n", "log:3: the row has no tid" },
		{ "1,2,map<a,b>,7\n", "log:3: the row has 5 cells and the header 4" },
		{ "1,2,\"f,7\n3,4,\"g\",7\n", "log:3: a quote opens here" },
		{ "1,1e30,f,7\n", "log:3: the end '1e30' is beyond 292 years" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *log =
			g_strconcat(SPANS "0,3000,main,7\n", cases[i].row, "1500,2000,f,7\n", NULL);
		g_auto(Outcome) strict = import_text(log, NULL);
		g_auto(Outcome) lenient = import_text(log, OPTIONS(.lenient = true));

		assert_contains(strict.script, cases[i].message);
		assert_string_equal(lenient.script, NESTED);
		assert_int_equal(lenient.faults, 1);
	}
}

TEST(json_lines_go_on_after_a_cut_line)
{
	const char *log = "{\"start\":0,\"end\":3000,\"function\":\"main\",\"tid\":7}\n"
			  "{\"start\":5,\"end\":6\n"
			  "{\"start\":1500,\"end\":2000,\"function\":\"f\",\"tid\":7}\n"
			  "{\"start\":";
	g_auto(Outcome) lenient = import_text(log, OPTIONS(.lenient = true));

	assert_refused(log, NULL, "log:2: the object that starts here is not JSON");
	assert_string_equal(lenient.script, NESTED);
	assert_int_equal(lenient.faults, 2);
}

TEST(patterns_serve_several_kinds_of_line)
{
	const char *log = "booting\n[1] spawn b by a\n[2] \033[32mb\033[0m -> work \n"
			  "[3] a tells b\nnoise\n[5] b <- work\n";
	const struct import_options *options =
		OPTIONS(.patterns = LIST(
				"^\\[(?<time_us>\\d+)\\] (?<tid>\\w+) ((?<enter>->)|(?<exit><-)) "
				"(?<function>.+)$",
				"spawn (?<tid>\\w+) by (?P<ptid>\\w+)",
				"\\[(?<time_us>\\d+)\\] (?<tid>\\w+) tells (?<to>\\w+)"));

	assert_script(log, options, "1=b<2: work@0( )3000\n2=a: >1@1000");
	assert_noted(log, options,
		     "2 lines matched no pattern:\n  line 1: booting\n  line 5: noise");
	assert_refused("x\n", options, "log: no line matches a pattern");
	assert_refused(log, OPTIONS(.patterns = LIST("(?<tmie>.)")), "--pattern: the group 'tmie'");
	assert_refused(log, OPTIONS(.patterns = LIST("(")), "--pattern: ");
}

TEST(what_is_no_log_is_named)
{
	g_autofree char *endless = g_strnfill(3 << 20, 'x');
	g_autofree char *long_string = g_strconcat("{\"a\":\"", endless, NULL);
	g_autofree char *brackets = g_strnfill(5000, '[');
	g_autofree char *deep = g_strconcat("{\"a\":", brackets, NULL);

	assert_refused("\n \n", NULL, "log is empty");
	assert_refused(SPANS, NULL, "log: read as CSV, it holds no calls");
	assert_refused("(\xb5/\xfd\x04X", NULL, "log is not text; unpack a compressed log");
	assert_refused("\x1f\x8b\x08", NULL, "log is a gzip file that is cut short");
	assert_refused(endless, NULL, "log:1: the line is longer than the limit of 1 MiB");
	assert_refused(long_string, NULL, "log:1: a value is longer than the limit of 1 MiB");
	assert_refused(deep, NULL, "log:1: the JSON is nested deeper");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_the_same_calls),
		cmocka_unit_test(utf16_and_utf32_are_read),
		cmocka_unit_test(names_are_kept),
		cmocka_unit_test(the_unit_is_one_for_the_whole_file),
		cmocka_unit_test(a_comma_in_doubt_is_not_guessed),
		cmocka_unit_test(other_headers_are_mapped),
		cmocka_unit_test(threads_get_numbers_names_and_creators),
		cmocka_unit_test(messages_reach_a_tid_or_a_name),
		cmocka_unit_test(cores_are_claimed_only_as_observed),
		cmocka_unit_test(faulty_rows_are_refused_or_counted),
		cmocka_unit_test(json_lines_go_on_after_a_cut_line),
		cmocka_unit_test(patterns_serve_several_kinds_of_line),
		cmocka_unit_test(what_is_no_log_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
