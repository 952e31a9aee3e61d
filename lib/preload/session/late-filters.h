/* SPDX-License-Identifier: MIT */
/*
 * The filters that `record --pid` brings. They change only while no session records calls, so no
 * recording has calls from both sides of a change. Call these with the review lock held, and then
 * close every gate.
 */
#pragma once

/* Before the dump for the first session that records calls. */
void late_filters_take(void);
/* After the last such session has stopped. */
void late_filters_drop(void);
