/* SPDX-License-Identifier: MIT */
/*
 * Where a new process tells a recorder that is attached to its parent of itself, and waits to be
 * let into the session: an abstract unix socket, which the recorder hangs up.
 */
#pragma once

/* Of the parent's pid, as the parent sees it, and a number below DOORBELL_COUNT. */
#define DOORBELL_NAME "threadline/children-of/%d/%d"
/* In place of a pid, for a recorder of every process. It has nobody to let in. */
#define DOORBELL_EVERYONE 0
/* As many recorders can follow the children of one process. */
#define DOORBELL_COUNT 4
#define DOORBELL_PATIENCE_MS 5000
