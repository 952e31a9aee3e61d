/* SPDX-License-Identifier: MIT */
/*
 * Merges streams on their raw clock values. The traces of one host share a clock, but each has
 * its own estimate of that clock's offset; only the first is used, to place the host among others.
 *
 * This process ends with _exit(), so what lasts until then is not freed.
 */
#include "cli/read/ctf/merge.h"

#include "cli/ctf/packet.h"
#include "cli/read/ctf/find.h"
#include "cli/read/ctf/layout.h"
#include "cli/read/ctf/salvage.h"
#include "cli/read/ctf/send.h"
#include "cli/read/ctf/stream.h"
#include "cli/util/error.h"
#include "cli/util/heap.h"
#include "cli/util/text.h"

#include <sys/resource.h>

/*
 * Every trace is opened at the start, to learn when it begins. Beyond this many open streams, a
 * trace is closed again until the merge reaches it, which costs a second parse of its metadata.
 * An open trace holds about a megabyte.
 */
#define MAX_WAITING_STREAMS 64
/* For the standard streams, the pipe, and the files that opening a trace reads. */
#define RESERVED_DESCRIPTORS 16

struct trace_source {
	const char *const *directories;
	uint32_t id;
	int64_t offset_ns;
};

/* What the heap holds: an open stream, or a whole trace that is still closed. */
struct cursor {
	struct trace_source *source;
	struct stream *stream;
};

struct merge {
	struct heap heap;
	GHashTable *host_offsets;
	uint32_t sources;
	uint64_t ranks;
	rlim_t open_streams, max_streams;
	bool any_unreadable, any_salvaged;
};

/* False if the stream failed so early that not even its file is known. */
static bool keep_if_readable(GPtrArray *streams, struct stream *stream)
{
	bool readable = stream_advance(stream), identified = stream->path != NULL;

	if (readable)
		g_ptr_array_add(streams, stream);
	else
		stream_destroy(stream);
	return identified;
}

static bool open_whole(const struct trace_source *source, GPtrArray *streams)
{
	struct graph *graph = graph_open(source->directories, NULL);
	bool whole = graph != NULL;

	for (unsigned int port = 0; whole && port < graph_stream_count(graph); port++)
		whole = keep_if_readable(streams, stream_create(source->directories, graph, port));
	g_clear_pointer(&graph, graph_unref);
	return whole;
}

static void salvage_directory(struct merge *merge, const char *directory, GPtrArray *streams)
{
	g_autoptr(GPtrArray) files = find_stream_files(directory);
	g_autoptr(GError) error = NULL;

	/* A process that has only just started has neither events nor metadata on disk yet. */
	if (files->len == 0)
		return;
	if (!salvage_check_metadata(directory, &error)) {
		send_damage("%s/metadata is unusable, so that trace is left out: %s", directory,
			    error->message);
		merge->any_unreadable = true;
		return;
	}
	merge->any_salvaged = true;
	for (guint i = 0; i < files->len; i++)
		keep_if_readable(streams, stream_create_salvaged(files->pdata[i]));
}

/* The trace's streams that are not empty, each at its first item. */
static GPtrArray *open_source(struct merge *merge, const struct trace_source *source,
			      GError **error)
{
	rlim_t wanted = 0;

	for (const char *const *directory = source->directories; *directory; directory++) {
		g_autoptr(GPtrArray) files = find_stream_files(*directory);

		/* The files of one stream are opened in turn, so the widest chunk counts. */
		wanted = MAX(wanted, files->len);
	}
	if (merge->open_streams + wanted > merge->max_streams) {
		g_set_error(
			error, THREADLINE_ERROR, STATUS_FAILED,
			"reading %s needs more than %ju open files; raise the limit with 'ulimit -n'",
			source->directories[0], (uintmax_t) merge->max_streams);
		return NULL;
	}

	GPtrArray *streams = g_ptr_array_new_with_free_func((GDestroyNotify) stream_destroy);

	if (open_whole(source, streams))
		return streams;
	g_ptr_array_set_size(streams, 0);
	for (const char *const *directory = source->directories; *directory; directory++)
		salvage_directory(merge, *directory, streams);
	return streams;
}

static int64_t clock_offset_ns(const bt_clock_class *clock)
{
	int64_t seconds;
	uint64_t cycles;

	bt_clock_class_get_offset(clock, &seconds, &cycles);
	if (seconds >= WIRE_MAX_CLOCK / NS_PER_S || seconds <= -WIRE_MAX_CLOCK / NS_PER_S)
		return 0;
	/* The cycles make less than a second. */
	return seconds * NS_PER_S +
	       (int64_t) ((long double) cycles * NS_PER_S / bt_clock_class_get_frequency(clock));
}

/* Empty if it has none. In CTF 2, LTTng gives the same UUID as text. */
static char *clock_identity(const bt_clock_class *clock)
{
#if READS_CTF2
	if (bt_clock_class_get_graph_mip_version(clock) > 0)
		return g_strdup(bt_clock_class_get_uid(clock) ? bt_clock_class_get_uid(clock) : "");
#endif
	bt_uuid uuid = bt_clock_class_get_uuid(clock);

	return text_uuid(uuid, uuid ? CTF_UUID_SIZE : 0);
}

static void announce(struct merge *merge, struct trace_source *source, const bt_stream *stream)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(
		bt_stream_borrow_class_const(stream));
	const bt_value *entry =
		bt_trace_borrow_environment_entry_value_by_name_const(trace, "hostname");
	const char *name = entry && bt_value_is_string(entry) ? bt_value_string_get(entry) : "";
	g_autofree char *uuid = clock_identity(clock);
	const char *host = uuid[0] ? uuid : name;
	int64_t *known = g_hash_table_lookup(merge->host_offsets, host);

	source->id = merge->sources++;
	source->offset_ns = known ? *known : clock_offset_ns(clock);
	if (!known)
		g_hash_table_insert(merge->host_offsets, g_strdup(host), &source->offset_ns);
	send_trace(trace, source->directories[0], name, uuid, source->offset_ns);
}

static void push(struct merge *merge, struct trace_source *source, struct stream *stream,
		 uint64_t clock)
{
	struct cursor cursor = { source, stream };

	merge->open_streams += stream != NULL;
	heap_push(&merge->heap,
		  (struct heap_entry){ (int64_t) clock + source->offset_ns,
				       (uint64_t) source->id << 32 | (uint32_t) merge->ranks++,
				       g_memdup2(&cursor, sizeof(cursor)) });
}

static void push_streams(struct merge *merge, struct trace_source *source, GPtrArray *streams)
{
	streams_read_raw(source->directories, streams);
	while (streams->len > 0) {
		struct stream *stream = g_ptr_array_steal_index(streams, 0);

		push(merge, source, stream, stream->clock);
	}
}

static bool add_source(struct merge *merge, struct trace_source *source, GError **error)
{
	g_autoptr(GPtrArray) streams = open_source(merge, source, error);
	const bt_stream *description = NULL;
	uint64_t first_clock = UINT64_MAX;

	for (guint i = 0; streams && i < streams->len; i++) {
		const struct stream *stream = streams->pdata[i];

		first_clock = MIN(first_clock, stream->clock);
		description = description ? description : stream->description;
	}
	if (!description)
		return streams != NULL;
	announce(merge, source, description);
	if (merge->open_streams == 0 ||
	    merge->open_streams + streams->len <= MIN(MAX_WAITING_STREAMS, merge->max_streams / 4))
		push_streams(merge, source, streams);
	else
		push(merge, source, NULL, first_clock);
	return true;
}

static bool advance(struct merge *merge, GError **error)
{
	struct cursor *cursor = merge->heap.entries->item;
	struct trace_source *source = cursor->source;
	struct stream *stream = cursor->stream;

	if (G_LIKELY(stream)) {
		stream_send(stream, source->id);
		if (G_LIKELY(stream_advance(stream))) {
			heap_retime(&merge->heap, (int64_t) stream->clock + source->offset_ns);
			return true;
		}
	}
	heap_pop(&merge->heap);
	g_free(cursor);
	if (stream) {
		stream_destroy(stream);
		merge->open_streams--;
		return true;
	}

	g_autoptr(GPtrArray) streams = open_source(merge, source, error);

	if (streams)
		push_streams(merge, source, streams);
	return streams != NULL;
}

static rlim_t raise_descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	getrlimit(RLIMIT_NOFILE, &limit);
	return MAX(limit.rlim_cur, RESERVED_DESCRIPTORS) - RESERVED_DESCRIPTORS;
}

bool merge_traces(const GPtrArray *traces, GError **error)
{
	struct merge merge = { .host_offsets = g_hash_table_new(g_str_hash, g_str_equal),
			       .max_streams = raise_descriptor_limit() };
	struct trace_source *sources = g_new0(struct trace_source, traces->len);

	if (!graph_load_plugin(error))
		return false;
	for (guint i = 0; i < traces->len; i++) {
		sources[i].directories =
			(const char *const *) ((GPtrArray *) traces->pdata[i])->pdata;
		if (!add_source(&merge, &sources[i], error))
			return false;
	}
	if (merge.sources == 0 && merge.any_salvaged)
		return fail(error, "its metadata describes none of its events; the metadata is cut "
				   "short or of another trace, or every stream is damaged");
	if (merge.sources == 0 && merge.any_unreadable)
		return fail(error, "no trace could be read");
	while (merge.heap.count > 0)
		if (!advance(&merge, error))
			return false;
	return true;
}
