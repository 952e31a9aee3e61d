/* SPDX-License-Identifier: MIT */
/* Describes this machine and its clock as LTTng does. */
#include "cli/write/side-trace.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"

struct ctf_writer *side_trace_create(const char *directory, GError **error)
{
	g_autofree char *boot_id = read_first_line("/proc/sys/kernel/random/boot_id");
	struct ctf_clock clock = { boot_id, g_get_real_time() * 1000 - monotonic_ns() };
	struct ctf_writer *writer = ctf_writer_create(directory, &clock, NULL, error);

	if (writer) {
		ctf_writer_env(writer, "hostname", g_get_host_name());
		ctf_writer_env(writer, "domain", "ust");
		/* babeltrace2 puts a trace on LTTng's clock only if it comes under this name. */
		ctf_writer_env(writer, "tracer_name", "lttng-ust");
		ctf_writer_env_int(writer, "tracer_major", 2);
		ctf_writer_env_int(writer, "tracer_minor", 13);
		ctf_writer_env_int(writer, "tracer_patchlevel", 0);
	}
	return writer;
}
