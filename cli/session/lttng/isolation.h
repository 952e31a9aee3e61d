/* SPDX-License-Identifier: MIT */
/*
 * Keeps a private session daemon apart from the others. LTTng 2.13 has two places that LTTNG_HOME
 * does not move: root's run directory, and the futex that wakes waiting applications. A mount
 * namespace covers both. The traced program never enters it. Later releases move both by
 * environment variables, and need no namespace.
 */
#pragma once

#include "cli/session/plan/lttng-version.h"

#include <stdbool.h>

#define SYSTEM_RUN_DIRECTORY "/var/run/lttng"
#define HOME_RUN_DIRECTORY ".lttng"

/* On 2.13, whether the kernel grants the namespace, and an ordinary user a user namespace too. */
bool isolation_available(void);
/* Where these are missing, lttng-ust forks inside the program to create them. */
void isolation_create_futexes(void);
/* These change the calling process for good, so call them in a child. */
void isolation_forget_inherited(void);
bool isolation_enter_as_daemon(const char *home);
bool isolation_enter_as_client(const char *home);
/* Does for a daemon that was killed outside a namespace what it would have done on its way out. */
void isolation_reset_futex(void);
