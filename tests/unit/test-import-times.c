/* SPDX-License-Identifier: MIT */
/* Times as people write them. The dates' values are those of date(1). */
#include "cli/read/text/times.h"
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
		{ "2024-05-17", 1, 1715904000000000000, TIME_WITH_UNIT },
		{ "9:30:00.25", 1, 34200250000000, TIME_WITH_UNIT },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct time_value value = time_parse(cases[i].text, cases[i].unit_ns, 0);

		if (value.form != cases[i].form || value.ns != cases[i].ns)
			fail_msg("'%s' gave %" PRId64 ", form %d", cases[i].text, value.ns,
				 value.form);
	}
}

TEST(a_date_has_many_forms)
{
	const char *const *text =
		LIST("17.05.2024 09:30:00", "17.5.24 9:30", "17. 5. 2024, 9:30:00",
		     "17/05/2024 09:30:00,000", "17-05-2024 09:30:00", "5/17/2024 9:30:00 AM",
		     "5/17/24 9:30\u202fam", "05.17.2024 09:30:00", "2024/5/17 9:30",
		     "2024.05.17 09:30:00", "2024-May-17 09:30:00.000000", "17 May 2024 09:30:00",
		     "17-MAY-24 09:30:00", "May 17, 2024 at 9:30:00 a.m.",
		     "Friday, May 17th, 2024 11:30 PM +14:00", "17/May/2024:11:30:00 +0200",
		     "Fri, 17 May 2024 09:30:00 GMT", "Fri May 17 09:30:00 2024",
		     "Fri May 17 09:30:00 UTC 2024", "Fri May 17 2024 12:30:00 GMT+0300",
		     "17 May 2024 12:30 AM -09");

	for (; *text; text++)
		if (time_parse(*text, 1, 0).ns != 1715938200 * NS_PER_S)
			fail_msg("'%s' gave %" PRId64, *text, time_parse(*text, 1, 0).ns);
}

#define DATES "start,end,function,tid\n"
#define OVER_MIDNIGHT DATES "01/02/2024 23:59:59,02/02/2024 00:00:01,f,1\n"

TEST(any_row_can_tell_the_order_of_day_and_month)
{
	assert_script(
		"start;end;function;tid\n25.03.2024 09:30:00,100;25.03.2024 09:30:00,350;settle;1\n",
		NULL, "1: settle@0( )250000000");
	assert_script(OVER_MIDNIGHT "13/02/2024 00:00,13/02/2024 00:00,g,2\n", NULL,
		      "1: f@0( )2000000000\n2: g@950401000000000( )950401000000000");
	/* With the day first, the first row would end before it starts. */
	assert_script(DATES "01/12/2024 00:00,02/01/2024 00:00,f,1\n01/13/2024,01/13/2024,g,2\n",
		      NULL, "1: f@0( )1728000000000000\n2: g@86400000000000( )86400000000000");
	assert_refused(DATES "01/12/2024,02/01/2024,f,1\n13/01/2024,13/01/2024,g,2\n", NULL,
		       "log:2: the row ends before it starts");
	assert_refused(DATES "13/01/2024,01/14/2024,f,1\n", NULL,
		       "log:2: the date '01/14/2024' has its day and month in another order");
}

TEST(an_ambiguous_date_is_refused_where_it_matters)
{
	const char *one_day = DATES "01/02/2024 10:00:00,01/02/2024 10:00:01,f,1\n";

	assert_refused(
		OVER_MIDNIGHT, NULL,
		"log:2: the date '01/02/2024 23:59:59' is ambiguous: it may have the day or the month first");
	assert_refused(
		DATES "24/03/25 23:59:59,24/03/26 00:00:01,f,1\n", NULL,
		"log:2: the date '24/03/25 23:59:59' is ambiguous: it may have the day or the year first");
	assert_script(OVER_MIDNIGHT, OPTIONS(.date_orders = 1 << DATE_DMY), "1: f@0( )2000000000");
	assert_script(OVER_MIDNIGHT, OPTIONS(.date_orders = 1 << DATE_MDY),
		      "1: f@0( )2592002000000000");
	assert_script(one_day, NULL, "1: f@0( )1000000000");
	assert_noted(one_day, NULL, "took the date '01/02/2024 10:00:00' to have the day first");
	assert_noted(DATES "Mar 25 10:00:00,Mar 25 10:00:01,f,1\n", NULL, "have no year");
}

TEST(other_text_is_refused)
{
	const char *const *invalid =
		LIST("", "-", ".", "NaN", "inf", "0x10", "12 34", "1.2.3", "12xs", "1,234,5", "1e",
		     "2023-02-29T00:00:00", "13/13/2024 10:00:00", "2024-05", "10:61:00", "09:30",
		     "31 April 2024 10:00:00", "13:00:00 PM", "May", "1.5 parsecs",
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
		cmocka_unit_test(a_date_has_many_forms),
		cmocka_unit_test(any_row_can_tell_the_order_of_day_and_month),
		cmocka_unit_test(an_ambiguous_date_is_refused_where_it_matters),
		cmocka_unit_test(other_text_is_refused),
		cmocka_unit_test(a_mark_in_doubt_follows_the_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
