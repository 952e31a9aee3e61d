/* SPDX-License-Identifier: MIT */
/* Joins the page's embedded source and a trace's packed tables into one HTML file. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* A file of cli/view/page/. The build generates the list, which ends with a NULL name. */
struct page_file {
	const char *name;
	const char *text;
};

extern const struct page_file page_files[];

/* A write error is left in the stream. */
void html_write(FILE *out, GBytes *tables);
/* Whether a file begins as those do that html_write() makes. */
bool html_is_page(const char *path);
