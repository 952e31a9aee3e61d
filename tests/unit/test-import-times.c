/* SPDX-License-Identifier: MIT */
/* Times as people write them. The dates' values are those of date(1). */
#include "cli/read/import/times.h"
#include "tests/unit/import-script.h"

TEST(values_are_exact)
{
	static const struct {
		const char *text;
		int64_t unit_ns, ns;
		enum time_form form;
	} cases[] = {
		{ "1715938200123456789", 1, 1715938200123456789, TIME_INTEGER },
		{ "9223372036854775807", 1, INT64_MAX, TIME_INTEGER },
		{ "1715938200.123456789", NS_PER_S, 1715938200123456789, TIME_DECIMAL },
		{ "1715938200123456.789", NS_PER_US, 1715938200123456789, TIME_DECIMAL },
		{ "1.715938200123456789e+18", 1, 1715938200123456789, TIME_INTEGER },
		{ "2.9999999999999996", NS_PER_US, 3000, TIME_DECIMAL },
		{ "0.100000000000000005551115123125782702", NS_PER_S, 100000000, TIME_DECIMAL },
		{ "1E-3", NS_PER_S, 1000000, TIME_DECIMAL },
		{ "1e-900", NS_PER_S, 0, TIME_DECIMAL },
		{ "-.5", NS_PER_US, -500, TIME_DECIMAL },
		{ "12us", 1, 12000, TIME_WITH_UNIT },
		{ "1,5 \u00b5s", 1, 1500, TIME_WITH_UNIT },
		{ "1,234,567", 1, 1234567, TIME_INTEGER },
		{ "1.234,5", NS_PER_US, 1234500, TIME_DECIMAL },
		{ "1\u00a0234,5", NS_PER_US, 1234500, TIME_DECIMAL },
		{ "\uff11\uff12", 1, 12, TIME_INTEGER },
		{ "2024-05-17T09:30:00.123456789Z", 1, 1715938200123456789, TIME_WITH_UNIT },
		{ "2024-05-17 15:00:00,5+05:30", 1, 1715938200500000000, TIME_WITH_UNIT },
		{ "2024-05-17 05:30:00 -0400", 1, 1715938200000000000, TIME_WITH_UNIT },
		{ "9:30:00.25", 1, 34200250000000, TIME_WITH_UNIT },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct time_value value = time_parse(cases[i].text, cases[i].unit_ns, 0);

		if (value.form != cases[i].form || value.ns != cases[i].ns)
			fail_msg("'%s' gave %" PRId64 ", form %d", cases[i].text, value.ns,
				 value.form);
	}
}

TEST(other_text_is_refused)
{
	const char *const *invalid =
		LIST("", "-", ".", "NaN", "inf", "0x10", "12 34", "1.2.3", "12xs", "1,234,5", "1e",
		     "2023-02-29T00:00:00", "01/02/2024 10:00:00", "2024-05-17", "10:61:00",
		     "2024-05-17T09:30:00 CEST");
	const char *const *too_large =
		LIST("9223372036854775808", "1e19", "1e999", "9999999h", "2300-01-01T00:00:00Z");

	for (; *invalid; invalid++)
		if (time_parse(*invalid, 1, 0).form != TIME_INVALID)
			fail_msg("'%s' was read", *invalid);
	for (; *too_large; too_large++)
		assert_int_equal(time_parse(*too_large, 1, 0).form, TIME_OUT_OF_RANGE);
}

TEST(a_mark_in_doubt_follows_the_file)
{
	assert_int_equal(time_parse("1,234", NS_PER_US, 0).guessed, ',');
	assert_int_equal(time_parse("1,234", NS_PER_US, ',').ns, 1234);
	assert_int_equal(time_parse("1,234", NS_PER_US, '.').ns, 1234000);
	assert_int_equal(time_parse("0,234", NS_PER_US, 0).mark, ',');
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_exact),
		cmocka_unit_test(other_text_is_refused),
		cmocka_unit_test(a_mark_in_doubt_follows_the_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
