/* SPDX-License-Identifier: MIT */
/* Numbers with units. */
#include "lib/format/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define REFUSED UINT64_MAX

static uint64_t parsed(bool (*parse)(const char *, uint64_t *), const char *text)
{
	uint64_t value;

	return parse(text, &value) ? value : REFUSED;
}

static void durations(void **state)
{
	static const char *const bad[] = { "",      "5",      "ms",   "-1s",        "1,5s",
					   "1e3ns", "1.2.3s", "300y", "9999999999s" };

	(void) state;
	assert_int_equal(parsed(units_parse_duration, "250us"), 250000);
	assert_int_equal(parsed(units_parse_duration, "250 \u00b5s"), 250000);
	assert_int_equal(parsed(units_parse_duration, "1.5s"), 1500000000);
	assert_int_equal(parsed(units_parse_duration, ".5MS"), 500000);
	assert_int_equal(parsed(units_parse_duration, "2min"), 120000000000);
	assert_int_equal(parsed(units_parse_duration, "0"), 0);
	assert_int_equal(parsed(units_parse_duration, "1700000000.123456789s"),
			 1700000000123456789);
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_int_equal(parsed(units_parse_duration, bad[i]), REFUSED);
}

static void sizes_and_counts(void **state)
{
	(void) state;
	assert_int_equal(parsed(units_parse_size, "4096"), 4096);
	assert_int_equal(parsed(units_parse_size, "16M"), 16777216);
	assert_int_equal(parsed(units_parse_size, "1.5 KiB"), 1536);
	assert_int_equal(parsed(units_parse_size, "3 parsecs"), REFUSED);
	assert_int_equal(parsed(units_parse_count, "12"), 12);
	assert_int_equal(parsed(units_parse_count, "1.0"), REFUSED);
	assert_int_equal(parsed(units_parse_count, "99999999999999999999"), REFUSED);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(durations),
					    cmocka_unit_test(sizes_and_counts) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
