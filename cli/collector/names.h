/* SPDX-License-Identifier: MIT */
/* For --url: the relay's copy is read far from the binaries, so the trace carries their names. */
#pragma once

#include "lib/format/events.h"

#include <glib.h>

/* The files whose names have been sent. */
GHashTable *names_create(void);
/* Emits the names in a module of process PID, unless that has been done. Sets its `symbols`. */
void names_send(GHashTable *sent, int32_t pid, struct module_fields *module);
