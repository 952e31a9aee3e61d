/* SPDX-License-Identifier: MIT */
/* Swaps the variables that LTTng reads for copies, and back. */
#include "lib/preload/output/lttng/variables.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define LENT_MAX 32

static struct {
	bool done;
	size_t count;
	char *originals[LENT_MAX], *copies[LENT_MAX];
	char text[4 * PATH_MAX];
} loan;

static bool is_for_lttng(const char *variable)
{
	return strncmp(variable, "LTTNG_", strlen("LTTNG_")) == 0 ||
	       strncmp(variable, "HOME=", strlen("HOME=")) == 0;
}

void variables_lend_copies(void)
{
	size_t used = 0;

	for (char **at = environ; !loan.done && at && *at && loan.count < LENT_MAX; at++) {
		size_t size = strlen(*at) + 1;

		if (!is_for_lttng(*at) || size > sizeof(loan.text) - used)
			continue;
		loan.originals[loan.count] = *at;
		*at = loan.copies[loan.count++] = memcpy(loan.text + used, *at, size);
		used += size;
	}
	loan.done = true;
}

void variables_put_back(void)
{
	loan.done = true;
	for (char **at = environ; at && *at; at++)
		for (size_t i = 0; i < loan.count; i++)
			if (*at == loan.copies[i])
				*at = loan.originals[i];
}
