/* SPDX-License-Identifier: MIT */
/* Keeps LTTng's file descriptors and the program's apart. */
#pragma once

/* While the process still has one thread. */
void descriptors_init(void);
