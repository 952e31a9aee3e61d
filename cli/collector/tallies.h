/* SPDX-License-Identifier: MIT */
/* Takes the counts of muted calls, which a busy thread never sends itself. */
#pragma once

#include "cli/collector/member.h"

/*
 * Notes which functions are muted by now. Only those are taken, once the queue has been emptied,
 * so that a count never overtakes its module.
 */
void tallies_look(struct member *member);
/* Emits the tallies of each of its threads whose counts have changed. */
void tallies_take(const struct member *member, uint64_t now_ns);
/* The same for one slot. */
void tallies_take_slot(const struct member *member, struct spool_slot *slot, uint64_t now_ns);
/* Appends all of them as facts, if a flight recorder may have overwritten their events. */
void tallies_describe(const struct member *member, uint64_t now_ns, GPtrArray *facts);
