/* SPDX-License-Identifier: MIT */
/* The THREADLINE_* variables. */
#include "lib/preload/base/config.h"

#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static struct config settings;

static void read_with(const char *name, const char *value)
{
	memset(&settings, 0, sizeof(settings));
	setenv(name, value, 1);
	config_read(&settings, getenv);
	unsetenv(name);
}

static void lists_split_at_semicolons_and_lines(void **state)
{
	(void) state;
	read_with("THREADLINE_SKIP", " a::b(int, char) ;;c*\nd");
	assert_int_equal(settings.pattern_count, 3);
	assert_string_equal(settings.patterns[0].glob, "a::b(int, char)");
	assert_string_equal(settings.patterns[1].glob, "c*");
	assert_string_equal(settings.patterns[2].glob, "d");
	assert_false(settings.has_only);
}

static void a_trigger_splits_at_its_last_colon(void **state)
{
	(void) state;
	read_with("THREADLINE_TRIGGER_SLOW", "db::query:5ms");
	assert_string_equal(settings.patterns[0].glob, "db::query");
	assert_int_equal(settings.patterns[0].verdict, VERDICT_TRIGGER);
	assert_int_equal(settings.trigger_ns, 5000000);
}

static void bad_values_are_noted_and_change_nothing(void **state)
{
	static const char *const cases[][2] = {
		{ "THREADLINE_MAX_DEPTH", "0" },    { "THREADLINE_MIN_DURATION", "12" },
		{ "THREADLINE_BATCH_SIZE", "1M" },  { "THREADLINE_CLOCK", "sundial" },
		{ "THREADLINE_TRIGGER_SLOW", "f" },
	};

	(void) state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		read_with(cases[i][0], cases[i][1]);
		assert_int_equal(settings.reject_count, 1);
		assert_string_equal(settings.rejects[0], cases[i][0]);
		assert_int_equal(settings.max_depth, UINT32_MAX);
		assert_int_equal(settings.min_duration_ns + settings.pattern_count, 0);
		assert_in_range(settings.batch_size, 2048, 4096);
		assert_true(settings.allow_counter);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_split_at_semicolons_and_lines),
		cmocka_unit_test(a_trigger_splits_at_its_last_colon),
		cmocka_unit_test(bad_values_are_noted_and_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
