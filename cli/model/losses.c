/* SPDX-License-Identifier: MIT */
/* What a trace has lost, in the words that all commands use. */
#include "cli/model/model.h"
#include "cli/util/phrase.h"

uint64_t model_missing_calls(const struct model *model)
{
	uint64_t sum;

	return __builtin_add_overflow(model->lost_calls, model->dropped_calls, &sum) ? UINT64_MAX
										     : sum;
}

bool model_lacks_calls(const struct model *model)
{
	return model->lost_calls_unknown || model_missing_calls(model) > 0;
}

bool model_has_losses(const struct model *model)
{
	return model_lacks_calls(model) || model->lost_events > 0 || model->lost_samples > 0;
}

static char *describe_lost_events(const struct model *model)
{
	uint64_t calls = model_missing_calls(model), events = model->lost_events;

	if (calls > 0)
		return g_strdup_printf("%s%s lost", model->lost_calls_unknown ? "at least " : "",
				       counted(calls, "call").text);
	if (model->lost_calls_unknown && events > 0)
		return g_strdup_printf("an unknown number of calls lost (at least %s lost)",
				       counted(events, "event").text);
	if (model->lost_calls_unknown)
		return g_strdup("an unknown number of calls lost");
	if (events > 0)
		return g_strdup_printf("no call lost, %s lost",
				       counted(events, "other event").text);
	return g_strdup("nothing lost");
}

char *model_describe_losses(const struct model *model)
{
	if (model->lost_samples == 0)
		return describe_lost_events(model);

	g_autofree char *others = model_lacks_calls(model) || model->lost_events > 0
					  ? describe_lost_events(model)
					  : NULL;

	return g_strdup_printf("%s%s%s lost", others ? others : "", others ? ", " : "",
			       counted(model->lost_samples, "sample").text);
}
