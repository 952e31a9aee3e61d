/* SPDX-License-Identifier: MIT */
/* Writes the objects that were waited on, the causes of waits, the holders of locks, and the
 * deadlocks. */
#include "cli/view/wait-tables.h"

#include "cli/render/blocked.h"
#include "cli/util/sum.h"

#include <inttypes.h>

/* A program may have a lock in each of a million records. */
#define MAX_OBJECTS 10000

/* What a row of the table of holds belongs to. */
enum holds_of {
	HOLDS_OF_SPAN,
	HOLDS_OF_LONGEST, /* wait on an object */
	HOLDS_OF_OBJECT,
};

/* With the kind and the process, this tells which object a cause is of. */
static void pack_address(struct pack *pack, uint64_t address)
{
	g_autofree char *text = address ? g_strdup_printf("%#" PRIx64, address) : NULL;

	pack_text(pack, "address", text);
}

static void pack_objects(struct refs *refs, struct wait_log *log)
{
	const GPtrArray *objects = log->analysis->objects;
	struct pack *pack = refs->pack;

	pack_table(pack, "waiting");
	pack_number(pack, "objects", objects->len);
	pack_number(pack, "locks", log->analysis->lock_count);
	pack_end_row(pack);

	pack_table(pack, "objects");
	for (guint i = 0; i < MIN(objects->len, MAX_OBJECTS); i++) {
		const struct waited_object *object = objects->pdata[i];
		g_autofree char *name = wait_object_label(object->process, &object->longest);
		int64_t end_ns = object->longest.start_ns;

		sum_add(&end_ns, object->max_ns);

		struct span longest =
			wait_log_span(log, object->longest_waiter, &object->longest, end_ns);

		pack_text(pack, "name", name);
		pack_number(pack, "count", object->count);
		pack_number(pack, "timeouts", object->timeouts);
		pack_number(pack, "total", object->total_ns);
		pack_number(pack, "max", object->max_ns);
		refs_thread(refs, "waiter", object->longest_waiter);
		pack_number(pack, "start", longest.start_ns);
		pack_number(pack, "end", longest.end_ns);
		pack_number(pack, "cause", longest.key);
		pack_number(pack, "flags", longest.flags);
		pack_end_row(pack);
	}
}

static void pack_causes(struct refs *refs, const struct wait_log *log)
{
	struct pack *pack = refs->pack;

	pack_table(pack, "causes");
	for (guint i = 0; i < log->causes->len; i++) {
		const struct wait_cause *cause = log->causes->pdata[i];
		const struct wait_event *wait = &cause->event;

		pack_number(pack, "process", cause->process->id);
		pack_text(pack, "kind", wait->kind);
		pack_text(pack, "name", wait->name);
		pack_address(pack, wait->address);
		refs_thread(refs, "by", wait->by);
		refs_path(refs, "stack", wait->stack);
		refs_path(refs, "byStack", wait->by_stack);
		pack_number(pack, "timedOut", wait->timed_out);
		pack_number(pack, "ongoing", wait->ongoing);
		pack_end_row(pack);
	}
}

static void pack_hold(struct refs *refs, struct wait_log *log, enum holds_of of, size_t row,
		      const struct culprit *culprit)
{
	pack_number(refs->pack, "of", of);
	pack_delta(refs->pack, "row", (int64_t) row);
	refs_thread(refs, "thread", culprit->largest.thread);
	pack_number(refs->pack, "threads", culprit->threads);
	pack_number(refs->pack, "time", culprit->total_ns);
	refs_path(refs, "stack", culprit->largest.stack);
	refs_function(refs, "site", waits_site_of(log->analysis, culprit->largest.stack));
	pack_end_row(refs->pack);
}

static void pack_holds_of_wait(struct refs *refs, struct wait_log *log, enum holds_of of,
			       size_t row, GBytes *bytes)
{
	gsize size = 0;
	const struct hold *holds = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	for (size_t i = 0; i < size / sizeof(*holds); i++)
		pack_hold(refs, log, of, row,
			  &(struct culprit){ holds[i].ns, holds[i], 1, holds[i].ns });
}

static void pack_holds(struct refs *refs, struct wait_log *log, size_t span_row)
{
	const GPtrArray *rows = log->store->rows, *objects = log->analysis->objects;

	pack_table(refs->pack, "holds");
	for (guint i = 0; i < rows->len; i++) {
		const GArray *spans = ((const struct span_row *) rows->pdata[i])->spans;

		for (guint j = 0; j < spans->len; j++, span_row++) {
			const struct span *wait = &g_array_index(spans, struct span, j);

			if (!wait->merged)
				pack_holds_of_wait(refs, log, HOLDS_OF_SPAN, span_row,
						   wait->details);
		}
	}
	for (guint i = 0; i < MIN(objects->len, MAX_OBJECTS); i++) {
		const struct waited_object *object = objects->pdata[i];
		g_autoptr(GBytes) longest = wait_log_holds(&object->longest);
		g_autoptr(GArray) culprits = waits_culprits(object);

		pack_holds_of_wait(refs, log, HOLDS_OF_LONGEST, i, longest);
		for (guint j = 0; j < culprits->len; j++)
			pack_hold(refs, log, HOLDS_OF_OBJECT, i,
				  &g_array_index(culprits, struct culprit, j));
	}
}

static void pack_deadlocks(struct refs *refs, const struct blocked *blocked,
			   const struct model *model)
{
	g_autoptr(GPtrArray) cycles = blocked_deadlocks(blocked, model);

	pack_table(refs->pack, "deadlocks");
	for (guint i = 0; i < cycles->len; i++) {
		const GPtrArray *cycle = cycles->pdata[i];

		for (guint j = 0; j < cycle->len; j++) {
			const struct blocked_thread *entry = cycle->pdata[j];
			g_autofree char *name =
				wait_object_label(entry->thread->process, &entry->wait);

			pack_number(refs->pack, "cycle", i);
			refs_thread(refs, "thread", entry->thread);
			pack_text(refs->pack, "kind", entry->wait.kind);
			pack_text(refs->pack, "name", name);
			pack_end_row(refs->pack);
		}
	}
}

void wait_tables_pack(struct refs *refs, struct wait_log *log, const struct model *model,
		      size_t first_span)
{
	/* First, as the longest wait on an object may add a cause. */
	pack_objects(refs, log);
	pack_causes(refs, log);
	pack_holds(refs, log, first_span);
	pack_deadlocks(refs, &log->analysis->blocked, model);
}
