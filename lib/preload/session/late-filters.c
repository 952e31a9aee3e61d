/* SPDX-License-Identifier: MIT */
/* Reads the file of lib/format/late-filters.h, and puts it in force. */
#include "lib/preload/session/late-filters.h"

#include "lib/format/late-filters.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/debug.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/base/real.h"
#include "lib/preload/session/dump.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/session/modules.h"
#include "lib/preload/state/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* With room for the zeros that end the last item and the list. */
#define BUFFER_SIZE (LATE_FILTERS_SIZE_MAX + 2)

static bool in_force;
static char *items;

static char *find_item(const char *name)
{
	size_t length = strlen(name);

	for (char *item = items; *item; item += strlen(item) + 1)
		if (strncmp(item, name, length) == 0 && item[length] == '=')
			return item + length + 1;
	return NULL;
}

/* Anyone can create the file, and a recorder that is killed leaves it behind. */
static bool is_valid(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	       (status.st_uid == 0 || status.st_uid == getuid()) &&
	       flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* The recorder watches for the read, which tells it that the filters were taken. */
static bool read_items(void)
{
	char path[sizeof(LATE_FILTERS_DIRECTORY LATE_FILTERS_PREFIX) + 16];

	snprintf(path, sizeof(path), LATE_FILTERS_DIRECTORY "/" LATE_FILTERS_PREFIX "%d",
		 process_facts()->pid);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return false;

	bool has_items = is_valid(fd) && (items = pages_alloc(BUFFER_SIZE)) &&
			 read(fd, items, LATE_FILTERS_SIZE_MAX) > 0;

	close_own(fd);
	return has_items;
}

void late_filters_take(void)
{
	/* Muted calls have no frames, and are counted before any filter is asked. */
	if (!in_force && !config.light && read_items()) {
		debug_log("taking a recorder's filters");
		in_force = true;
		lock_acquire(&module_lock);
		config_add_late_filters(&config, find_item);
		modules_learn_filters_again();
		lock_release(&module_lock);
		/* From here on, every call of a trigger's function notes when it began. */
		dump_close_gates();
		STORE(config.late_ticks, clock_ticks());
		STORE_RELEASE(config.generation, config.generation + 1);
	}
	if (items)
		pages_free(items, BUFFER_SIZE);
	items = NULL;
}

void late_filters_drop(void)
{
	if (!in_force)
		return;
	debug_log("dropping a recorder's filters");
	in_force = false;
	/* No fast path may record a call by the changed filters. */
	dump_close_gates();
	lock_acquire(&module_lock);
	config_drop_late_filters(&config);
	filter_forget_late();
	lock_release(&module_lock);
	STORE_RELEASE(config.generation, config.generation + 1);
	dump_close_gates();
}
