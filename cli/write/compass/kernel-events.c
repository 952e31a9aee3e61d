/* SPDX-License-Identifier: MIT */
/* The schema of the derived kernel events, with the names that lttng-modules uses. */
#include "cli/write/compass/kernel-events.h"

static const struct {
	const char *name;
	struct ctf_field fields[7];
} events[KERNEL_EVENT_COUNT] = {
	[KERNEL_DUMP] = { "lttng_statedump_process_state",
			  { CTF_FIELD("tid", S32), CTF_FIELD("pid", S32), CTF_FIELD("ppid", S32),
			    CTF_FIELD("name", STRING), CTF_FIELD("status", S32) } },
	[KERNEL_FREE] = { "sched_process_free",
			  { CTF_FIELD("comm", STRING), CTF_FIELD("tid", S32) } },
	[KERNEL_FORK] = { "sched_process_fork",
			  { CTF_FIELD("parent_comm", STRING), CTF_FIELD("parent_tid", S32),
			    CTF_FIELD("parent_pid", S32), CTF_FIELD("child_comm", STRING),
			    CTF_FIELD("child_tid", S32), CTF_FIELD("child_pid", S32) } },
	[KERNEL_WAKEUP_NEW] = { "sched_wakeup_new",
				{ CTF_FIELD("comm", STRING), CTF_FIELD("tid", S32),
				  CTF_FIELD("target_cpu", S32) } },
	[KERNEL_WAKING] = { "sched_waking",
			    { CTF_FIELD("comm", STRING), CTF_FIELD("tid", S32),
			      CTF_FIELD("target_cpu", S32) } },
	[KERNEL_SWITCH] = { "sched_switch",
			    { CTF_FIELD("prev_comm", STRING), CTF_FIELD("prev_tid", S32),
			      CTF_FIELD("prev_state", S64), CTF_FIELD("next_comm", STRING),
			      CTF_FIELD("next_tid", S32) } },
};

/* Every string in these events is a thread's name. */
static uint32_t declare(const struct ctf_export *export, const struct kernel_trace *trace,
			enum kernel_event event)
{
	size_t longest = MAX(export->labels.longest_name, strlen(NOBODY_NAME));
	struct ctf_field fields[G_N_ELEMENTS(events[0].fields)];

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		fields[i] = events[event].fields[i];
		if (fields[i].type == CTF_STRING)
			fields[i] = text_field(fields[i].name, export->labels.all_ascii, longest);
	}
	return ctf_writer_declare(trace->writer, events[event].name, fields);
}

uint32_t kernel_events_declare(const struct ctf_export *export, const struct kernel_trace *trace)
{
	/* A recorded trace has its own scheduler events, and lacks only beginnings and ends. */
	int last = trace->recorded ? KERNEL_FREE : KERNEL_EVENT_COUNT - 1;
	uint32_t first_class = declare(export, trace, KERNEL_DUMP);

	for (int event = KERNEL_DUMP + 1; event <= last; event++)
		declare(export, trace, event);
	return first_class;
}
