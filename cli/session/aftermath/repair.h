/* SPDX-License-Identifier: MIT */
/* Makes the traces of a recording readable after LTTng was cut off in the middle of writing. */
#pragma once

/*
 * Cuts each stream back to its last whole packet. A trace that has no whole metadata can never be
 * read and would make readers refuse its neighbours too: those are removed, and counted.
 */
unsigned int repair_recording(const char *directory);
