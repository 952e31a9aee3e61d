/* SPDX-License-Identifier: MIT */
/* Cuts a recording's files back to their last whole packet, after LTTng was cut off mid-write. */
#pragma once

/*
 * Cuts each stream back to its last whole packet. A trace that has no whole metadata can never be
 * read and would make readers refuse its neighbours too: those are removed, and counted.
 */
unsigned int repair_recording(const char *directory);
