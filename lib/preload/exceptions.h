/* SPDX-License-Identifier: MIT */
/* Follows C++ exceptions through the shadow stack. */
#pragma once

/* A module was unloaded, and may have held the unwinder. */
void exceptions_forget_runtime(void);
