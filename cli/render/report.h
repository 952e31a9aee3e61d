/* SPDX-License-Identifier: MIT */
/* A report as text, JSON and CSV. */
#pragma once

#include "cli/analysis/advice.h"
#include "cli/analysis/regressions.h"
#include "cli/render/terminal.h"

/* report-text.c */
void report_print_text(const struct report *report, const struct terminal *terminal);
void advice_print_text(const struct advice *advice, const struct report *report,
		       const struct terminal *terminal);

/* report-data.c. ADVICE and REGRESSIONS may be NULL. */
void report_print_json(const struct report *report, const struct advice *advice,
		       const struct regressions *regressions, FILE *out);
void report_print_csv(const struct report *report, FILE *out);

/* regressions.c. On standard error, whatever form the report has. */
void regressions_tell(const struct regressions *regressions);
