/* SPDX-License-Identifier: MIT */
/* The schema of the exported user-space trace. */
#include "cli/write/compass/user-events.h"

/* Where bin_info has its path. */
#define PATH_FIELD 2

static const struct {
	const char *name;
	struct ctf_field fields[USER_MAX_FIELDS + 1];
} events[USER_EVENT_COUNT] = {
	[USER_ENTRY] = { "lttng_ust_cyg_profile:func_entry",
			 { CTF_FIELD("addr", SHORT_ADDRESS), CTF_FIELD("kind", U8) } },
	[USER_EXIT] = { "lttng_ust_cyg_profile:func_exit",
			{ CTF_FIELD("addr", SHORT_ADDRESS), CTF_FIELD("kind", U8) } },
	[USER_BIN_INFO] = { "lttng_ust_statedump:bin_info",
			    { CTF_FIELD("baddr", ADDRESS), CTF_FIELD("memsz", U64),
			      CTF_FIELD("path", STRING), CTF_FIELD("is_pic", U8),
			      CTF_FIELD("has_build_id", U8), CTF_FIELD("has_debug_link", U8) } },
	[USER_START] = { "threadline_export:start",
			 { CTF_FIELD("end_ns", S64), CTF_FIELD("lost_events", U64),
			   CTF_FIELD("dropped_calls", U64) } },
	[USER_FILTER] = { "threadline_export:filter",
			  { CTF_FIELD("name", STRING), CTF_FIELD("value", STRING),
			    CTF_FIELD("matched", U8) } },
	[USER_FUNCTION] = { "threadline_export:function",
			    { CTF_FIELD("address", ADDRESS), CTF_FIELD("name", STRING),
			      CTF_FIELD("file", STRING), CTF_FIELD("line", U32) } },
	[USER_PROCESS] = { "threadline_export:process",
			   { CTF_FIELD("process_id", U32), CTF_FIELD("process_pid", S64),
			     CTF_FIELD("process_ppid", S64), CTF_FIELD("executable", STRING),
			     CTF_FIELD("end_ns", S64), CTF_FIELD("exit_code", S32),
			     CTF_FIELD("signal", S32) } },
	[USER_THREAD] = { "threadline_export:thread",
			  { CTF_FIELD("process_id", U32), CTF_FIELD("thread_tid", S64),
			    CTF_FIELD("name", STRING), CTF_FIELD("start_ns", S64),
			    CTF_FIELD("first_ns", S64), CTF_FIELD("helper", U8) } },
	[USER_CREATOR] = { "threadline_export:creator",
			   { CTF_FIELD("creator_id", U32), CTF_FIELD("ptid", S64),
			     CTF_FIELD("start_routine", ADDRESS),
			     CTF_FIELD("created_at", WORDS) } },
	[USER_THREAD_END] = { "threadline_export:thread_end", { CTF_FIELD("end_ns", S64) } },
	[USER_SWITCH_STACK] = { "threadline_export:switch_stack", { CTF_FIELD("stack", U32) } },
	[USER_SCHED] = { "threadline_export:sched",
			 { CTF_FIELD("state", U8), CTF_FIELD("on_cpu", S32) } },
	[USER_LINK] = { "threadline_export:link",
			{ CTF_FIELD("kind", U8), CTF_FIELD("to_id", U32), CTF_FIELD("to_tid", S64),
			  CTF_FIELD("received_ns", S64), CTF_FIELD("from_cpu", S32),
			  CTF_FIELD("to_cpu", S32), CTF_FIELD("label", STRING) } },
	[USER_WAIT] = { "threadline_export:wait",
			{ CTF_FIELD("kind", STRING), CTF_FIELD("object", ADDRESS),
			  CTF_FIELD("name", STRING), CTF_FIELD("start_ns", S64),
			  CTF_FIELD("ongoing", U8), CTF_FIELD("timed_out", U8),
			  CTF_FIELD("stack", WORDS), CTF_FIELD("by_id", U32),
			  CTF_FIELD("by_ns", S64), CTF_FIELD("by_stack", WORDS) } },
};

struct ctf_writer *user_trace_create(const struct ctf_export *export, const struct host *host,
				     GError **error)
{
	const struct ctf_field context[USER_CONTEXT_FIELDS + 1] = {
		CTF_FIELD("vtid", S32),
		CTF_FIELD("vpid", S32),
		text_field("procname", export->labels.all_ascii, export->labels.longest_name),
		CTF_FIELD("threadline_id", U32),
		CTF_FIELD("threadline_shift_ns", U32),
	};
	struct ctf_writer *writer = export_create_trace(export, host, "ust", context, error);

	if (!writer)
		return NULL;
	ctf_writer_omit_cpu(writer);
	for (int i = 0; i < USER_EVENT_COUNT; i++) {
		struct ctf_field fields[USER_MAX_FIELDS + 1];

		memcpy(fields, events[i].fields, sizeof(fields));
		if (i == USER_BIN_INFO)
			fields[PATH_FIELD] = text_field("path", g_str_is_ascii(export->names_path),
							strlen(export->names_path));
		ctf_writer_declare(writer, events[i].name, fields);
	}
	return writer;
}
