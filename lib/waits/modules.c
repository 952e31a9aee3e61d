/* SPDX-License-Identifier: MIT */
/* The extents of the few libraries that matter to us, none of which is ever unloaded. */
#include "lib/waits/modules.h"

#include "lib/preload/elf/elf.h"
#include "lib/waits/host.h"

#include <string.h>

/* LTTng has three, and a program may load its helpers too. */
#define TRACER_MODULES_MAX 16

static struct range main_library, libc, tracer[TRACER_MODULES_MAX];
static size_t tracer_count;
static bool known;

static int classify(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct range extent = elf_extent(info);
	const char *name = info->dlpi_name;

	(void) size;
	(void) unused;
	if (range_holds(extent, (uintptr_t) host->shielded)) {
		main_library = extent;
	} else if (strstr(name, "/libc.so")) {
		libc = extent;
	} else if ((strstr(name, "/liblttng-ust") || strstr(name, "/liburcu-bp")) &&
		   tracer_count < TRACER_MODULES_MAX) {
		tracer[tracer_count] = extent;
		STORE_RELEASE(tracer_count, tracer_count + 1);
	}
	return 0;
}

void modules_init(void)
{
	dl_iterate_phdr(classify, NULL);
	STORE_RELEASE(known, true);
}

bool modules_are_known(void)
{
	return LOAD_ACQUIRE(known);
}

bool modules_is_ours(uintptr_t address)
{
	return is_own_code(address) || range_holds(main_library, address);
}

bool modules_is_tracer(uintptr_t address)
{
	for (size_t i = 0; i < LOAD_ACQUIRE(tracer_count); i++)
		if (range_holds(tracer[i], address))
			return true;
	return false;
}

bool modules_is_libc(uintptr_t address)
{
	return range_holds(libc, address);
}
