/* SPDX-License-Identifier: MIT */
/*
 * LTTng keeps pointers to its environment variables and reads them again after a fork, by when the
 * program may have written its title over them. So while LTTng starts, `environ` has copies.
 */
#pragma once

/* Only the first call does anything. */
void variables_lend_copies(void);
void variables_put_back(void);
