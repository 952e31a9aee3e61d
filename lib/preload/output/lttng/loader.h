/* SPDX-License-Identifier: MIT */
/*
 * LTTng's restart in a forked child calls the dynamic loader. If another thread was inside that at
 * the fork, its lock is held for good and its state half changed. So in the child of a threaded
 * program, LTTng gets the answers that we noted at the start.
 */
#pragma once

/* From the constructor. */
void loader_note_answers(void);
void loader_stand_in(void);
