/* SPDX-License-Identifier: MIT */
/* LTTng's context fields, by the names that `lttng add-context` gives them. */
#include "cli/session/plan/contexts.h"

#include <glib.h>
#include <lttng/lttng.h>
#include <string.h>

enum {
	USER = 1,
	KERNEL = 2,
};

static const struct {
	const char *name;
	enum lttng_event_context_type type;
	int domains;
} contexts[] = {
	{ "procname", LTTNG_EVENT_CONTEXT_PROCNAME, USER | KERNEL },
	{ "vpid", LTTNG_EVENT_CONTEXT_VPID, USER | KERNEL },
	{ "vtid", LTTNG_EVENT_CONTEXT_VTID, USER | KERNEL },
	{ "cgroup_ns", LTTNG_EVENT_CONTEXT_CGROUP_NS, USER | KERNEL },
	{ "ipc_ns", LTTNG_EVENT_CONTEXT_IPC_NS, USER | KERNEL },
	{ "mnt_ns", LTTNG_EVENT_CONTEXT_MNT_NS, USER | KERNEL },
	{ "net_ns", LTTNG_EVENT_CONTEXT_NET_NS, USER | KERNEL },
	{ "pid_ns", LTTNG_EVENT_CONTEXT_PID_NS, USER | KERNEL },
	{ "time_ns", LTTNG_EVENT_CONTEXT_TIME_NS, USER | KERNEL },
	{ "user_ns", LTTNG_EVENT_CONTEXT_USER_NS, USER | KERNEL },
	{ "uts_ns", LTTNG_EVENT_CONTEXT_UTS_NS, USER | KERNEL },
	{ "vuid", LTTNG_EVENT_CONTEXT_VUID, USER | KERNEL },
	{ "veuid", LTTNG_EVENT_CONTEXT_VEUID, USER | KERNEL },
	{ "vsuid", LTTNG_EVENT_CONTEXT_VSUID, USER | KERNEL },
	{ "vgid", LTTNG_EVENT_CONTEXT_VGID, USER | KERNEL },
	{ "vegid", LTTNG_EVENT_CONTEXT_VEGID, USER | KERNEL },
	{ "vsgid", LTTNG_EVENT_CONTEXT_VSGID, USER | KERNEL },
	{ "pthread_id", LTTNG_EVENT_CONTEXT_PTHREAD_ID, USER },
	{ "ip", LTTNG_EVENT_CONTEXT_IP, USER },
	{ "pid", LTTNG_EVENT_CONTEXT_PID, KERNEL },
	{ "tid", LTTNG_EVENT_CONTEXT_TID, KERNEL },
	{ "ppid", LTTNG_EVENT_CONTEXT_PPID, KERNEL },
	{ "vppid", LTTNG_EVENT_CONTEXT_VPPID, KERNEL },
	{ "prio", LTTNG_EVENT_CONTEXT_PRIO, KERNEL },
	{ "nice", LTTNG_EVENT_CONTEXT_NICE, KERNEL },
	{ "hostname", LTTNG_EVENT_CONTEXT_HOSTNAME, KERNEL },
	{ "interruptible", LTTNG_EVENT_CONTEXT_INTERRUPTIBLE, KERNEL },
	{ "preemptible", LTTNG_EVENT_CONTEXT_PREEMPTIBLE, KERNEL },
	{ "need_reschedule", LTTNG_EVENT_CONTEXT_NEED_RESCHEDULE, KERNEL },
	{ "migratable", LTTNG_EVENT_CONTEXT_MIGRATABLE, KERNEL },
	{ "callstack-kernel", LTTNG_EVENT_CONTEXT_CALLSTACK_KERNEL, KERNEL },
	{ "callstack-user", LTTNG_EVENT_CONTEXT_CALLSTACK_USER, KERNEL },
	{ "uid", LTTNG_EVENT_CONTEXT_UID, KERNEL },
	{ "euid", LTTNG_EVENT_CONTEXT_EUID, KERNEL },
	{ "suid", LTTNG_EVENT_CONTEXT_SUID, KERNEL },
	{ "gid", LTTNG_EVENT_CONTEXT_GID, KERNEL },
	{ "egid", LTTNG_EVENT_CONTEXT_EGID, KERNEL },
	{ "sgid", LTTNG_EVENT_CONTEXT_SGID, KERNEL },
};

int context_type(const char *name, bool kernel)
{
	for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++)
		if (strcmp(contexts[i].name, name) == 0 &&
		    contexts[i].domains & (kernel ? KERNEL : USER))
			return contexts[i].type;
	return -1;
}
