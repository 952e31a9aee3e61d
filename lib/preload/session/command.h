/* SPDX-License-Identifier: MIT */
/* The arguments with which the program was started. Call both when shielded. */
#pragma once

/* Takes a copy, since programs overwrite them to set their title. */
void command_init(char *const *arguments);
void command_dump(void);
