/* SPDX-License-Identifier: MIT */
/* What the parts of the CTF export share. */
#pragma once

#include "cli/ctf/export-events.h"
#include "cli/write/compass/ctf-export.h"
#include "cli/write/ctf-writer.h"
#include "cli/write/labels.h"
#include "cli/write/sampled.h"

/* Declares a class for each name and shape of event that is passed on as it is (variants.c). */
struct variant_writer {
	struct ctf_writer *writer;
	GHashTable *classes;
};

void variant_writer_init(struct variant_writer *self, struct ctf_writer *writer);
void variant_writer_deinit(struct variant_writer *self);
void variant_write(struct variant_writer *self, struct ctf_stream *stream, uint64_t clock,
		   const union ctf_value *context, size_t context_count,
		   const struct mark_event *event);

/* The last event of a kernel trace, which Trace Compass draws every row up to. */
#define KERNEL_END_EVENT EXPORT_PROVIDER ":end"

/* Values of `status` in a kernel's dump of processes. */
#define DUMP_STATUS_UNKNOWN 0
#define DUMP_STATUS_WAIT 5

/* One host's kernel-domain trace. */
struct kernel_trace {
	struct ctf_writer *writer;
	GHashTable *streams; /* by CPU */

	/* If the input has a kernel trace (recorded-kernel.c). These are sets of tids. */
	bool recorded;
	struct variant_writer variants;
	GHashTable *forked, *scheduled, *asleep;
};

struct ctf_export {
	struct sorter events;     /* its sink is the export's */
	struct sorter scheduling; /* what the derived scheduler events are made from */
	struct stretches stretches;
	struct sink_ops ops;
	char *directory;
	char *names_path;                  /* of SYMBOLS_ELF, once the directory is in its place */
	const struct selection *selection; /* or NULL */
	int64_t begin_ns, until_ns;
	struct export_limits limits;
	int64_t threshold_ns;      /* shorter calls are left out */
	uint64_t calls;            /* that were written */
	const struct model *model; /* once it is finished, as are the labels */
	struct labels labels;
	GHashTable *kernels; /* by host */
	GError *failure;
};

/* DOMAIN is "ust" or "kernel". */
char *export_trace_path(const struct ctf_export *export, const struct host *host,
			const char *domain);
/* The trace there, with its environment. */
struct ctf_writer *export_create_trace(const struct ctf_export *export, const struct host *host,
				       const char *domain, const struct ctf_field *context,
				       GError **error);

static inline uint64_t export_clock(const struct ctf_export *export, const struct host *host,
				    int64_t time_ns)
{
	return host->origin_ns + MAX(time_ns, export->begin_ns);
}

/*
 * Trace Compass takes a string for Latin-1, but decodes an array of characters. So text that is not
 * ASCII gets an array with room for LENGTH bytes.
 */
static inline struct ctf_field text_field(const char *name, bool is_ascii, size_t length)
{
	return (struct ctf_field){ name, is_ascii ? CTF_STRING : CTF_TEXT,
				   is_ascii ? 0 : length + 1 };
}

/* names.c */
bool export_write_names(const struct ctf_export *export, GError **error);

/* user.c */
bool export_write_user_traces(struct ctf_export *export, struct sorter *events, GError **error);

/* fit.c: the same within the limits. With a max_size, all else must have been written. */
bool export_fit_user_traces(struct ctf_export *export, GError **error);

/* recorded-kernel.c */
struct kernel_trace *export_kernel_trace(struct ctf_export *export, const struct host *host);
void kernel_trace_destroy(void *data);
struct ctf_stream *kernel_trace_stream(struct kernel_trace *trace, int cpu);
void export_copy_kernel_event(struct ctf_export *export, const struct host *host, int64_t time_ns,
			      const struct mark_event *event);

/* derived-kernel.c */
bool export_write_kernel_traces(struct ctf_export *export, GError **error);
