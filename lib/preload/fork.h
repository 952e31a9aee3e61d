/* SPDX-License-Identifier: MIT */
/* Carries the library, and LTTng, into a forked child. */
#pragma once

void fork_init(void);
/* The caller finds itself in a child that was forked without the fork handlers. */
void fork_notice_raw_child(void);
