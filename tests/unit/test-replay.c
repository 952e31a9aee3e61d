/* SPDX-License-Identifier: MIT */
/* How replay shows all that is not a plain call, after a trip through the journal's files. */
#include "cli/render/replay.h"

#include "cli/model/values.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void add_points(struct model *model, struct thread *thread, struct thread *peer)
{
	const struct function *unlock = model_function_named(model, "unlock", NULL, 0);
	g_autoptr(GVariant) fields = g_variant_ref_sink(g_variant_new_parsed(
		"{'id': <int64 -7>, 'path': <'/a'>, 'sizes': <[<uint64 1>, <2.5>]>}"));
	const struct point points[] = {
		{ POINT_MARK, 200, .mark = { "app:request", 0, fields } },
		{ POINT_SCHED, 250, .sched = { CPU_BLOCKED, 0 } },
		{ POINT_WAIT, 300, .wait = { .kind = "mutex", .start_ns = 250, .ongoing = true } },
		{ POINT_WAIT, 400,
		  .wait = { .kind = "mutex",
			    .address = 64,
			    .name = "big_lock",
			    .start_ns = 250,
			    .by = peer,
			    .by_stack = model_path(model, &unlock, 1) } },
		{ POINT_LINK, 500, .link = { LINK_MESSAGE, peer, 520, 0, 0, "ping" } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
		model_point(model, thread, &points[i]);
}

static void add_call_with_values(struct model *model, struct thread *thread)
{
	static const struct value args[] = {
		{ VALUE_NUMBER, "size", "18446744073709551615", NULL },
		{ VALUE_NUMBER, "colour", "2", "BLUE" },
		{ VALUE_CUT_STRING, "text", "a\"\n\033\xff", NULL },
		{ VALUE_NULL_STRING, "none", NULL, NULL },
		{ VALUE_UNKNOWN, "pair", NULL, NULL },
	};
	g_autoptr(GString) bytes = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(args); i++)
		values_append(bytes, &args[i]);
	model_enter_with(model, thread, model_function_named(model, "ns::f(long)", NULL, 0), 110,
			 bytes);
	values_append(g_string_truncate(bytes, 0),
		      &(struct value){ VALUE_NOT_FINITE, .text = "nan" });
	model_add_values(thread, bytes);
	model_leave(model, thread, 120, CALL_RETURNED);
}

static char *replay(size_t memory, bool as_json)
{
	g_autoptr(Journal) journal = journal_create(memory, true);
	g_autoptr(Model) model = model_create(journal_sink(journal), NULL);
	struct host *host = model_host(model, NULL, NULL);
	struct thread *thread = model_thread(model, host, 10, 10, 0);
	const struct function *serve = model_function_named(model, "serve", NULL, 0);

	model_enter(model, thread, serve, 100, false);
	add_call_with_values(model, thread);
	add_points(model, thread, model_thread(model, host, 10, 11, 0));
	model_gap(model, thread, 700);
	model_enter(model, thread, serve, 700, true);
	model_switch_stack(model, thread, model_stack_create(model, thread->process), 750);
	model_enter(model, thread, model_function_named(model, "task", NULL, 0), 800, false);
	for (int64_t ns = 820; ns < 850; ns += 10)
		model_point(model, thread,
			    &(struct point){ POINT_WAIT, ns,
					     .wait = { .kind = "cond",
						       .address = 16,
						       .start_ns = 810,
						       .ongoing = true } });
	model_leave(model, thread, 900, CALL_UNWOUND);
	model_finish(model);

	char *output;
	size_t size;
	const struct terminal terminal = { .out = open_memstream(&output, &size) };
	struct replay_text *text = replay_text_create(model, &terminal, false);
	struct journal_cursor *cursor = journal_open(journal, thread, 1);

	while (journal_next(cursor)) {
		if (as_json)
			replay_json_put(terminal.out, model, cursor);
		else
			replay_text_put(text, cursor);
	}
	journal_close(cursor);
	replay_text_destroy(text);
	fclose(terminal.out);
	return output;
}

static void text_has_each_event_in_its_call(void **state)
{
	(void) state;
	for (size_t memory = 1; memory < 4096; memory *= 2) {
		char *output = replay(memory, false);

		assert_string_equal(
			output,
			"thread (tid 10) in process 10\n"
			"    START (s)    DURATION  CALL\n"
			"  0.000000100     >400 ns  serve  (its end was lost)\n"
			"  0.000000110       10 ns    ns::f(size = 18446744073709551615, colour = BLUE, "
			"text = \"a\\\"\\n\\x1b\\xff\"..., none = NULL, pair = ?) = nan\n"
			"  0.000000200                * app:request id = -7, path = \"/a\", sizes = [1, 2.5]\n"
			"  0.000000250      150 ns    ~ waits on mutex big_lock, ended by thread (tid 11) in unlock\n"
			"  0.000000500                > message \"ping\" to thread (tid 11), received 20 ns later\n"
			"  0.000000500      200 ns  -- gap: calls were lost here --\n"
			"  0.000000700     >200 ns  serve  (inherited)  (still open)\n"
			"  0.000000800              -- on coroutine 1 --\n"
			"  0.000000800      100 ns  task  (unwound)\n"
			"  0.000000810      >90 ns    ~ still waits on cond 0x10\n");
		free(output);
	}
}

static void json_invents_no_duration(void **state)
{
	char *output = g_strdelimit(replay(1, true), "\"", '\'');
	static const char *const parts[] = {
		"'start_ns':100,'duration_ns':null,'inherited':false,'end':'gap'",
		"'args':[{'name':'size','value':18446744073709551615},{'name':'colour','value':2,",
		"{'name':'none','value':null},{'name':'pair','value':null,'text':'?'}],'result':'nan'}",
		"'start_ns':null,'duration_ns':null,'inherited':true,'end':'open'",
		"'stack':1,'depth':0,'function':'task','start_ns':800,'duration_ns':100,",
		"'name':'app:request','fields':{'id':-7,'path':'/a','sizes':[1,2.5]}}",
		"'duration_ns':150,'timed_out':false,'by':2,'by_tid':11,'by_stack':['unlock'],",
		"'holder':null}",
		"'event':'message','name':'ping','to':2,'to_tid':11,'received_ns':520}",
		"'start_ns':500,'event':'gap','duration_ns':200}",
	};

	(void) state;
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		if (!strstr(output, parts[i]))
			fail_msg("no %s in\n%s", parts[i], output);
	free(output);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_has_each_event_in_its_call),
		cmocka_unit_test(json_invents_no_duration),
	};

	return cmocka_run_group_tests_name("replay", tests, NULL, NULL);
}
