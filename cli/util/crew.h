/* SPDX-License-Identifier: MIT */
/* Shares a list of small jobs out among the cores, and waits until all are done. */
#pragma once

/* Beyond this, the process that parses a trace cannot keep up. */
#define CREW_MAX 8

/* How many workers are worth starting for so many JOBS of some ten microseconds each; at least 1.
 */
int crew_size(int jobs);
/* Calls WORK for each job below JOBS, with the number of its worker. The caller is worker 0. */
void crew_run(int workers, int jobs, void (*work)(void *data, int worker, int job), void *data);
