/* SPDX-License-Identifier: MIT */
/* Finds out from a file's dates whether 01/02/2024 is in January or in February. */
#pragma once

#include "cli/read/import/log.h"
#include "cli/read/text/times.h"

/* Dates are read in the first possible order. The sets have a bit for each enum date_order. */
struct date_evidence {
	uint8_t possible;   /* orders in which all dates so far are valid; the caller starts it */
	uint8_t shifting;   /* orders that would move some date */
	uint8_t distorting; /* orders that would move two dates by different amounts */
	int32_t shift_days[DATE_ORDERS]; /* of the first date */
	bool any_date, lacks_year, excused_row;
	struct log_record first; /* the first row with a date that would move */
	struct excerpt text;
};

/*
 * Gives VALUE, which must have a possible order, its time. False if it shows that earlier rows were
 * misread.
 */
bool date_order_apply(struct date_evidence *evidence, const struct log_record *at, const char *text,
		      struct time_value *value);
/*
 * Whether a row that ends before it starts may be sound in another order. Leave it out then: the
 * file will be read again, or refused.
 */
bool date_order_excuses_row(struct date_evidence *evidence);
/* After the last row: fails if the order is in doubt and matters, or notes what was assumed. */
bool date_order_settle(const struct date_evidence *evidence, struct call_log *log);
