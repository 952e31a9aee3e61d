/* SPDX-License-Identifier: MIT */
/*
 * Under a collector, notes which thread takes a fatal signal. Our handler stands in for the default
 * action of the signals that a thread brings on itself, and the program sees that action instead.
 * All of it is safe anywhere.
 */
#pragma once

#include <signal.h>

/* Before the first thread gets its record. */
void faults_init(void);
/* Puts the program's own actions back for good. */
void faults_disarm(void);

/* Turns the kernel's account of a signal's action into the one that the program would have got. */
void faults_conceal(int number, struct sigaction *action);
/* Call it after the program has set a signal's action. */
void faults_rearm(int number);

/* The caller is about to send a signal to a process, in which any thread may receive it. */
void faults_note_kill(pid_t pid, int number);
/* If the program's handler returns, abort() goes on to the default action without our knowledge. */
void faults_note_abort(void);
