/* SPDX-License-Identifier: MIT */
/* The executable and the libraries that are loaded. Call all of this when shielded. */
#pragma once

#include "lib/preload/base/sync.h"
#include "lib/preload/session/hooks.h"
#include "lib/preload/state/facts.h"

/* A fork waits for the first, so that we never hold the loader's list lock across one. */
extern struct lock scan_lock, module_lock;

/*
 * Compares our list with the loader's. Takes the loader's locks, so hold none of ours. FOREIGN is
 * of the modules that it may find in other link namespaces.
 */
void modules_scan(enum head_start foreign);
/*
 * Takes the modules at these addresses for unloaded; the next scan lists anew whatever is there.
 * Call it with both locks held.
 */
void modules_drop(struct range addresses);
/* A library is being loaded that no scan may follow. These two need no shield. */
void modules_expect_strays(void);
bool modules_may_have_strays(void);
/* The filters and the list; as load events if FIRST. Does not ask the loader. */
void modules_dump(bool first);
/*
 * For a thread that libstdc++ starts with ARGUMENT: notes the _M_run() of that object, and those of
 * its words that point into a module, among which is any function that std::thread was given.
 */
void modules_describe_callable(struct thread_facts *facts, const void *argument);
/* After the patterns have changed. Call it with the module lock held. Does not ask the loader. */
void modules_learn_filters_again(void);
