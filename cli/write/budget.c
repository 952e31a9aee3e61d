/* SPDX-License-Identifier: MIT */
/* A histogram of bytes by duration. */
#include "cli/write/budget.h"

#include "cli/util/error.h"
#include "cli/util/text.h"

static unsigned int class_of(int64_t duration_ns)
{
	unsigned int decade = 0;

	for (; duration_ns >= 100; duration_ns /= 10)
		decade++;
	return decade * 100 + duration_ns;
}

static int64_t shortest_of_class(unsigned int class)
{
	int64_t duration_ns = class % 100;

	for (unsigned int decade = class / 100; decade > 0; decade--)
		duration_ns *= 10;
	return duration_ns;
}

void budget_add(struct budget *budget, int64_t weight, uint64_t bytes)
{
	*(weight == WEIGHT_KEEP ? &budget->kept_bytes : &budget->bytes[class_of(weight)]) += bytes;
}

int64_t budget_threshold(const struct budget *budget, uint64_t max_size)
{
	uint64_t size = budget->kept_bytes;

	for (unsigned int class = BUDGET_CLASSES; class -- > 0;) {
		size += budget->bytes[class];
		if (budget->bytes[class] > 0 && size > max_size) {
			int64_t step_ns = shortest_of_class(class / 100 * 100 + 1);

			return MIN(shortest_of_class(class), WEIGHT_KEEP - step_ns) + step_ns;
		}
	}
	return 0;
}

uint64_t budget_size(const struct budget *budget, int64_t threshold_ns)
{
	uint64_t size = budget->kept_bytes;

	for (unsigned int class = class_of(threshold_ns); class < BUDGET_CLASSES; class ++)
		size += budget->bytes[class];
	return size;
}

void budget_warn(int64_t threshold_ns, uint64_t max_size, bool fits)
{
	if (threshold_ns > 0)
		warning("calls shorter than %s are left out, to keep the export under %s; --max-size none keeps all, and --since and --until export a part",
			format_duration(threshold_ns).text, format_size(max_size).text);
	if (!fits)
		warning("the export is larger than %s even so, as names, messages and events are always kept",
			format_size(max_size).text);
}
