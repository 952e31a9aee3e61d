/* SPDX-License-Identifier: MIT */
/* Turns libbabeltrace2's objects into the records of wire.h, and writes them to the reader. */
#pragma once

#include "cli/read/ctf/wire.h"

#include <babeltrace2/babeltrace.h>
#include <glib.h>

/* The first SKIP records are left out: an earlier parsing process sent them. */
void send_start(int fd, uint64_t skip);
void send_trace(const bt_trace *trace, const char *path, const char *host_name,
		const char *clock_uuid, int64_t host_offset_ns);
/* CLASSES remembers which event classes were sent; it frees its values with g_free(). */
void send_event(GHashTable *classes, uint32_t trace, const bt_event *event, uint64_t clock,
		int cpu);
/* For records that the caller builds: a fixed part that begins with its header, and the rest. */
void send_record(enum wire_kind kind, const void *fixed_part, size_t size, const void *rest,
		 size_t rest_size);
uint32_t send_new_class_id(void);
void send_loss(const struct wire_loss *loss);
void send_notice(enum wire_kind kind, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define send_warning(...) send_notice(WIRE_WARNING, __VA_ARGS__)
#define send_damage(...) send_notice(WIRE_DAMAGE, __VA_ARGS__)
/* Sends the last record, with ERROR if that is not NULL, and ends the process. */
G_NORETURN void send_end(const GError *error);
