/* SPDX-License-Identifier: MIT */
/* What the writer and the reader of exported CTF agree on. docs/export.md lists its events. */
#pragma once

/* In the environment of both traces; the value is the version of these events. */
#define EXPORT_ENV_VERSION "threadline_export"
#define EXPORT_VERSION 1
/* In the kernel trace's environment: "derived", or "recorded" if it holds a kernel's events. */
#define EXPORT_ENV_KERNEL "threadline_kernel_events"

/* The `kind` of a func_entry or func_exit event. */
enum exported_kind {
	EXPORTED_CALL, /* an entry that was seen, or a return */
	EXPORTED_UNWOUND,
	EXPORTED_OPEN,
	EXPORTED_END_LOST,
	EXPORTED_INHERITED,
	EXPORTED_SWITCHED, /* the thread leaves or resumes this frame's stack; the call goes on */
	EXPORTED_GAP,      /* not a call: a frame that shows where calls are missing */
};

/* Function N has the Nth address; the frame of a gap has the one before the first. */
#define EXPORT_FUNCTION_SIZE 16
#define EXPORT_GAP_ADDRESS 0x10000
#define EXPORT_ADDRESS(id) (EXPORT_GAP_ADDRESS + ((uint64_t) (id) + 1) * EXPORT_FUNCTION_SIZE)
