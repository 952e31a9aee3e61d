/* SPDX-License-Identifier: MIT */
/*
 * A graph of two components: the ctf plugin's source, and a sink with one port for each stream.
 * There is no muxer, as that orders by offset-adjusted time and fails whole on one bad stream.
 */
#include "cli/read/ctf/graph.h"

#include "cli/ctf/files.h"
#include "cli/read/ctf/guard.h"
#include "cli/read/ctf/layout.h"
#include "cli/read/ctf/metadata-fault.h"
#include "cli/util/error.h"

#include <dirent.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

/* Enough for the first of libbabeltrace2's complaints. */
#define COMPLAINT_SIZE 2048

struct port {
	bt_self_component_port_input *input;
	bt_message_iterator *iterator; /* NULL after the end */
	bt_message_array_const batch;
	uint64_t count, taken;
};

struct graph {
	unsigned int references;
	bt_graph *graph;
	GHashTable *classes;
	struct port *ports;
	unsigned int port_count;
	struct port *wanted; /* the port that the next run of the graph fills */
	bt_message_iterator_next_status status;
};

static const bt_component_class_source *source_class;
static bt_component_class_sink *sink_class;

/* The innermost cause is the one that says what is wrong with the bytes. */
static void take_error(GError **error)
{
	const bt_error *failure = bt_current_thread_take_error();
	const char *text = "libbabeltrace2 cannot parse it";

	if (failure && bt_error_get_cause_count(failure) > 0)
		text = bt_error_cause_get_message(bt_error_borrow_cause_by_index(failure, 0));

	/* After a colon come addresses of objects, unless it ends a place in the metadata. */
	size_t length = g_str_has_prefix(text, "At line ") ? strlen(text) : strcspn(text, ":");

	g_set_error(error, THREADLINE_ERROR, STATUS_FAILED, "%.*s", (int) length, text);
	if (failure)
		bt_error_release(failure);
}

/*
 * libbabeltrace2 tells what is wrong with metadata only in its log, on standard error. The process
 * that parses has no other use for that, so it is a file in memory, which every open empties.
 */
static void clear_log(void)
{
	if (ftruncate(STDERR_FILENO, 0) == 0)
		lseek(STDERR_FILENO, 0, SEEK_SET);
}

/* The first complaint, without its place in libbabeltrace2's source and its objects; or NULL. */
static char *logged_cause(void)
{
	g_autoptr(GRegex) line = g_regex_new("@[\\w.-]+:\\d+\\S* (?:\\[[^]\\n]*\\] )?(.+?)"
					     "(?:[:,] (?:[\\w-]*addr=|ret=).*|\\.)?$",
					     G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char log[COMPLAINT_SIZE + 1] = "";

	return pread(STDERR_FILENO, log, COMPLAINT_SIZE, 0) > 0 &&
			       g_regex_match(line, log, 0, &match)
		       ? g_match_info_fetch(match, 1)
		       : NULL;
}

/* Says why the trace in DIRECTORY could not be opened. */
static void take_open_error(const char *directory, bool crashed, GError **error)
{
	g_autofree char *metadata = metadata_path(directory);
	g_autofree char *complaint = logged_cause();
	const char *cause = metadata_slip(metadata, crashed);

	if (!cause)
		cause = crashed ? "libbabeltrace2 crashes or hangs on it" : complaint;
	take_error(cause ? NULL : error);
	if (cause)
		g_set_error_literal(error, THREADLINE_ERROR, STATUS_FAILED, cause);
}

static struct graph *graph_of(bt_self_component_sink *sink)
{
	return bt_self_component_get_data(bt_self_component_sink_as_self_component(sink));
}

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *sink,
		bt_self_component_sink_configuration *configuration G_GNUC_UNUSED,
		const bt_value *parameters G_GNUC_UNUSED, void *data)
{
	struct graph *graph = data;

	bt_self_component_set_data(bt_self_component_sink_as_self_component(sink), graph);
	for (unsigned int i = 0; i < graph->port_count; i++) {
		g_autofree char *name = g_strdup_printf("%u", i);

		if (bt_self_component_sink_add_input_port(sink, name, NULL, &graph->ports[i].input))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *sink)
{
	struct graph *graph = graph_of(sink);
	struct port *port = graph->wanted;
	const bt_error *failure;

	graph->status = BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
	if (port->iterator ||
	    bt_message_iterator_create_from_sink_component(sink, port->input, &port->iterator) == 0)
		graph->status =
			bt_message_iterator_next(port->iterator, &port->batch, &port->count);

	/* One stream's failure must not fail the graph. */
	failure = bt_current_thread_take_error();
	if (failure)
		bt_error_release(failure);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
}

/* bt_plugin_find() loads every plugin and their libraries, so first look beside libbabeltrace2. */
static const bt_plugin *find_plugin(void)
{
	const bt_plugin_set *set = NULL;
	const bt_plugin *plugin = NULL;
	Dl_info library;

	if (dladdr(dlsym(RTLD_DEFAULT, "bt_plugin_find"), &library)) {
		g_autofree char *directory = g_path_get_dirname(library.dli_fname);
		g_autofree char *path = g_build_filename(
			directory, "babeltrace2/plugins/babeltrace-plugin-ctf.so", NULL);

		if (bt_plugin_find_all_from_file(path, BT_FALSE, &set) == 0)
			return bt_plugin_set_borrow_plugin_by_index_const(set, 0);
		bt_current_thread_clear_error();
	}
	bt_plugin_find("ctf", BT_TRUE, BT_TRUE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin);
	return plugin;
}

bool graph_load_plugin(GError **error)
{
	int log = memfd_create("libbabeltrace2 log", MFD_CLOEXEC);

	if (log > STDERR_FILENO) {
		dup2(log, STDERR_FILENO);
		close(log);
	}
	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	/* The plugin's metadata parser reads its own level from here, when it is loaded. */
	g_setenv("BABELTRACE_PLUGIN_CTF_METADATA_LOG_LEVEL", "ERROR", TRUE);

	const bt_plugin *plugin = find_plugin();

	if (plugin)
		source_class = bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
	if (!source_class)
		return fail(error, "cannot load libbabeltrace2's ctf plugin; install babeltrace2");
	sink_class = bt_component_class_sink_create("threadline", sink_consume);
	bt_component_class_sink_set_initialize_method(sink_class, sink_initialize);
	return true;
}

static bool build(struct graph *graph, const char *const *directories)
{
	bt_value *parameters = bt_value_map_create(), *inputs;
	const bt_component_source *source;
	const bt_component_sink *sink;

	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	for (; *directories; directories++)
		bt_value_array_append_string_element(inputs, *directories);

	bool failed = bt_graph_add_source_component(graph->graph, source_class, "source",
						    parameters, BT_LOGGING_LEVEL_ERROR, &source);

	bt_value_put_ref(parameters);
	if (failed)
		return false;
	graph->port_count = bt_component_source_get_output_port_count(source);
	graph->ports = g_new0(struct port, graph->port_count);
	failed = bt_graph_add_sink_component_with_initialize_method_data(
		graph->graph, sink_class, "sink", NULL, graph, BT_LOGGING_LEVEL_NONE, &sink);
	for (unsigned int i = 0; !failed && i < graph->port_count; i++)
		failed = bt_graph_connect_ports(
			graph->graph,
			bt_component_source_borrow_output_port_by_index_const(source, i),
			bt_component_sink_borrow_input_port_by_index_const(sink, i), NULL);
	return !failed;
}

/* Of libbabeltrace2's message interchange protocol. The first cannot express all of CTF 2. */
static uint64_t protocol_for(const char *directory)
{
	g_autofree char *metadata = metadata_path(directory);

	return READS_CTF2 && layout_is_ctf2(metadata) ? 1 : 0;
}

static bool has_special_index(const char *directory)
{
	g_autofree char *path = g_build_filename(directory, "index", NULL);
	DIR *entries = opendir(path);
	bool special = false;

	for (const struct dirent *entry; entries && (entry = readdir(entries));)
		special |= entry->d_type == DT_FIFO;
	g_clear_pointer(&entries, closedir);
	return special;
}

/* libbabeltrace2 2.0 spins on a packet of metadata that is cut short, and waits to open a pipe. */
static bool check_files(const char *const *directories, GError **error)
{
	for (; *directories; directories++) {
		g_autofree char *metadata = metadata_path(*directories);

		if (layout_broken_metadata_packet(metadata) >= 0)
			return fail(error, "its metadata is cut short or damaged");
		if (has_special_index(*directories))
			return fail(error, "one of its indexes is a pipe");
	}
	return true;
}

struct graph *graph_open(const char *const *directories, GError **error)
{
	if (!check_files(directories, error))
		return NULL;
	if (!guard_enter()) {
		take_open_error(directories[0], true, error);
		return NULL;
	}

	struct graph *graph = g_new0(struct graph, 1);

	graph->references = 1;
	graph->graph = bt_graph_create(protocol_for(directories[0]));
	graph->classes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	clear_log();
	if (!build(graph, directories)) {
		take_open_error(directories[0], false, error);
		g_clear_pointer(&graph, graph_unref);
	}
	guard_leave();
	return graph;
}

static void drop_batch(struct port *port)
{
	for (uint64_t i = 0; i < port->count; i++)
		bt_message_put_ref(port->batch[i]);
	port->count = port->taken = 0;
}

struct graph *graph_ref(struct graph *graph)
{
	graph->references++;
	return graph;
}

void graph_unref(struct graph *graph)
{
	if (--graph->references > 0)
		return;
	for (unsigned int i = 0; i < graph->port_count; i++) {
		drop_batch(&graph->ports[i]);
		bt_message_iterator_put_ref(graph->ports[i].iterator);
	}
	bt_graph_put_ref(graph->graph);
	g_hash_table_unref(graph->classes);
	g_free(graph->ports);
	g_free(graph);
}

unsigned int graph_stream_count(const struct graph *graph)
{
	return graph->port_count;
}

const bt_message *graph_next(struct graph *graph, unsigned int stream, GError **error)
{
	struct port *port = &graph->ports[stream];

	if (port->taken < port->count)
		return port->batch[port->taken++];
	drop_batch(port);
	graph->wanted = port;
	graph->status = BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
	if (guard_enter()) {
		bt_graph_run_once(graph->graph);
		guard_leave();
	}
	if (graph->status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return port->batch[port->taken++];
	if (graph->status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		take_error(error);
	port->count = 0;
	BT_MESSAGE_ITERATOR_PUT_REF_AND_RESET(port->iterator);
	return NULL;
}

GHashTable *graph_classes(struct graph *graph)
{
	return graph->classes;
}
