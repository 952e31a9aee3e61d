/* SPDX-License-Identifier: MIT */
/* Rules orders out as dates come, and keeps track of what the remaining ones would change. */
#include "cli/read/import/date-order.h"

static enum date_order first_of(unsigned int orders)
{
	return g_bit_nth_lsf(orders, -1);
}

bool date_order_apply(struct date_evidence *evidence, const struct log_record *at, const char *text,
		      struct time_value *value)
{
	unsigned int orders = evidence->possible & value->date.orders;
	enum date_order order = first_of(orders);
	bool misread = (evidence->shifting & 1u << order) ||
		       (evidence->excused_row && orders != evidence->possible);

	evidence->possible = orders;
	time_set_order(value, order);
	for (enum date_order other = order + 1; other < DATE_ORDERS; other++) {
		int32_t shift = value->date.days[other] - value->date.days[order];

		if (!(orders & 1u << other))
			continue;
		if (shift != 0 && !(evidence->shifting & orders)) {
			evidence->first = *at;
			evidence->text = excerpt(text);
		}
		if (!evidence->any_date)
			evidence->shift_days[other] = shift;
		evidence->shifting |= (shift != 0) << other;
		evidence->distorting |= (shift != evidence->shift_days[other]) << other;
	}
	evidence->any_date = true;
	evidence->lacks_year |= value->date.lacks_year;
	return !misread;
}

bool date_order_excuses_row(struct date_evidence *evidence)
{
	bool in_doubt = evidence->distorting & evidence->possible;

	evidence->excused_row |= in_doubt;
	return in_doubt;
}

bool date_order_settle(const struct date_evidence *evidence, struct call_log *log)
{
	static const char *const names[DATE_ORDERS] = { "day", "month", "year" };
	unsigned int rivals = evidence->distorting & evidence->possible;
	const char *assumed = names[first_of(evidence->possible)];

	if (rivals)
		return log_fail(
			log, &evidence->first,
			"the date '%s' is ambiguous: it may have the %s or the %s first, and no "
			"row tells which; say it with --date-order=dmy, mdy or ymd",
			evidence->text.text, assumed, names[first_of(rivals)]);
	if (evidence->shifting & evidence->possible)
		log_note(log,
			 "took the date '%s' to have the %s first (--date-order changes that); no "
			 "duration depends on it",
			 evidence->text.text, assumed);
	if (evidence->lacks_year)
		log_note(log, "the dates have no year; took them all as of %d, a leap year",
			 DATE_ASSUMED_YEAR);
	return true;
}
