/* SPDX-License-Identifier: MIT */
/* Finds and reads the perf maps in which run-time compilers name their code. */
#include "cli/symbols/generated.h"

#include "cli/os/process.h"
#include "cli/util/error.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Both clocks are read in whole seconds. */
#define SLACK_S 2

char *generated_map_path(pid_t pid)
{
	g_autofree char *directory = g_strdup_printf("/proc/%d/root/tmp", pid);
	struct stat its, ours;
	bool is_apart = stat(directory, &its) == 0 && stat("/tmp", &ours) == 0 &&
			(its.st_dev != ours.st_dev || its.st_ino != ours.st_ino);

	return g_strdup_printf("%s/perf-%d.map", is_apart ? directory : "/tmp",
			       process_inner_pid(pid));
}

char *generated_map_id(pid_t pid)
{
	struct process_status status;
	struct timespec uptime;
	int64_t start_s = time(NULL);

	if (process_status_read(pid, &status) && clock_gettime(CLOCK_BOOTTIME, &uptime) == 0)
		start_s -= uptime.tv_sec - (int64_t) status.start_ticks / sysconf(_SC_CLK_TCK);
	return g_strdup_printf("%016" G_GINT64_MODIFIER "x", start_s);
}

bool module_is_generated(const struct module *module)
{
	return module->build_id && fnmatch("*/tmp/perf-[0-9]*.map", module->path, 0) == 0;
}

struct symbol_list *generated_map_read(const struct module *module, GError **error)
{
	g_autofree char *text = NULL;
	const char *problem = NULL;
	struct stat status;
	gsize length;

	if (lstat(module->path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
		problem = "is missing or empty";
	else if ((uint64_t) status.st_mtime + SLACK_S <
		 g_ascii_strtoull(module->build_id, NULL, 16))
		problem = "is older than its process";
	if (problem) {
		g_set_error(error, THREADLINE_ERROR, STATUS_FAILED, "%s %s", module->path, problem);
		return NULL;
	}
	if (!g_file_get_contents(module->path, &text, &length, error))
		return NULL;
	return perf_map_parse(module->path, text, length, error);
}
