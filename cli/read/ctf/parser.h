/* SPDX-License-Identifier: MIT */
/*
 * Runs libbabeltrace2 in a child process, and receives its records. Parsing then has a CPU of its
 * own, and no trace can crash or hang the command.
 */
#pragma once

#include "cli/read/ctf/wire.h"

#include <glib.h>

struct parser;

/* TRACES is as in struct found, and must outlive the parser. */
struct parser *parser_start(const GPtrArray *traces, GError **error);
/* The next record, which lasts until the next call. The last is WIRE_END or WIRE_ERROR. */
const struct wire_header *parser_next(struct parser *parser, GError **error);
void parser_stop(struct parser *parser);
typedef struct parser Parser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, parser_stop)
