/* SPDX-License-Identifier: MIT */
/*
 * Salvage: reads what is whole of a damaged trace, without changing it. libbabeltrace2 refuses a
 * whole trace for one bad file, and cannot go on after a bad packet. So runs of packets are copied
 * to a temporary trace, with an index that lets it read up to the first bad byte; the next run
 * begins at the packet after that.
 */
#pragma once

#include "cli/read/ctf/graph.h"

#include <stdint.h>

struct salvage;

/* Fails if not even the beginning of the directory's metadata can be parsed. */
bool salvage_check_metadata(const char *directory, GError **error);

/* For one file, from its beginning. */
struct salvage *salvage_file(const char *path);
/*
 * For the stream that begins in the file PATH and may go on in other files of DIRECTORIES, which
 * failed in the packet at index PACKET. Unless that was partly read, it is tried again: the damage
 * may be in the index.
 */
struct salvage *salvage_stream(const char *const *directories, const char *path, uint64_t packet,
			       bool partly_read);
void salvage_destroy(struct salvage *salvage);

/*
 * The next run, as a graph with one stream, which must be read from before the next call of any
 * function here. NULL at the end. Sets *skipped if it passed over unreadable packets.
 */
struct graph *salvage_next(struct salvage *salvage, bool *skipped);
/* The latest run failed in its packet at this index. */
void salvage_failed(struct salvage *salvage, uint64_t packet);
