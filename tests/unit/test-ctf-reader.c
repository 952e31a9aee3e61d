/* SPDX-License-Identifier: MIT */
/* The reader on traces that no real session makes on demand: odd clocks, counts and lengths. */
#include "cli/read/trace.h"
#include "cli/util/output.h"
#include "cli/write/ctf-writer.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#define HOST_A "aaaaaaaa-0000-4000-8000-000000000000"
#define HOST_B "bbbbbbbb-0000-4000-8000-000000000000"

struct fixture {
	struct sink sink;
	char *directory;
	GString *seen; /* "NUMBER@TIME " for each event */
	uint64_t lost_events;
};

static void on_point(struct sink *sink, struct thread *thread G_GNUC_UNUSED,
		     const struct point *point)
{
	guint64 number = 0;

	g_variant_lookup(point->mark.fields, "number", "t", &number);
	g_string_append_printf(sink_owner(sink, struct fixture, sink)->seen, "%d@%d ", (int) number,
			       (int) point->time_ns);
}

static int set_up(void **state)
{
	static const struct sink_ops ops = { .point = on_point };
	struct fixture *fixture = g_new0(struct fixture, 1);

	fixture->sink.ops = &ops;
	fixture->directory = g_dir_make_tmp(NULL, NULL);
	fixture->seen = g_string_new(NULL);
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	remove_tree(fixture->directory, NULL);
	g_string_free(fixture->seen, TRUE);
	g_free(fixture->directory);
	g_free(fixture);
	return 0;
}

static struct ctf_writer *create_trace(const struct fixture *fixture, const char *name,
				       const char *host, int64_t offset_ns,
				       struct ctf_stream **stream)
{
	static const struct ctf_field context[] = { CTF_FIELD("vtid", S32), { 0 } };
	static const struct ctf_field fields[] = { CTF_FIELD("number", U32),
						   CTF_FIELD("words", WORDS),
						   { 0 } };
	g_autofree char *path = g_build_filename(fixture->directory, name, NULL);
	struct ctf_writer *writer =
		ctf_writer_create(path, &(struct ctf_clock){ host, offset_ns }, context, NULL);

	ctf_writer_declare(writer, "test:event", fields);
	*stream = ctf_writer_stream(writer, "stream", 0);
	return writer;
}

/* Each is on a thread of its own, so that the model moves none in time. */
static void write_event(struct ctf_stream *stream, uint64_t clock, uint32_t number)
{
	ctf_write(stream, 0, clock,
		  (union ctf_value[]){ { .s = number }, { .u = number }, { .words = NULL } });
}

static void write_pair(const struct fixture *fixture, const char *name, const char *host,
		       int64_t offset_ns, uint64_t clock, uint32_t number)
{
	struct ctf_stream *stream;
	g_autoptr(CtfWriter) writer = create_trace(fixture, name, host, offset_ns, &stream);

	write_event(stream, clock, number);
	write_event(stream, clock + 15, number + 1);
	assert_true(ctf_writer_flush(writer, NULL));
}

static void expect(struct fixture *fixture, const char *seen)
{
	g_autoptr(Model) model = model_create(&fixture->sink, NULL);

	assert_true(trace_read(fixture->directory, model, NULL));
	assert_string_equal(fixture->seen->str, seen);
	fixture->lost_events = model->lost_events;
}

static void overwrite(const struct fixture *fixture, const char *name, off_t offset, uint32_t value)
{
	g_autofree char *path = g_build_filename(fixture->directory, name, NULL);
	int fd = open(path, O_WRONLY);

	assert_int_equal(pwrite(fd, &value, sizeof(value), offset), sizeof(value));
	close(fd);
}

static void one_host_merges_on_raw_clock_values(void **state)
{
	write_pair(*state, "a", HOST_A, 5000, 100, 1);
	write_pair(*state, "b", HOST_A, 0, 110, 3);
	expect(*state, "1@0 3@10 2@15 4@25 ");
}

static void hosts_merge_by_their_offsets(void **state)
{
	write_pair(*state, "a", HOST_A, 5000, 100, 1);
	write_pair(*state, "b", HOST_B, -4000, 9090, 3);
	expect(*state, "3@0 1@10 4@15 2@25 ");
}

static void impossible_discarded_counts_stand_for_one(void **state)
{
	struct fixture *fixture = *state;
	struct ctf_stream *stream;
	g_autoptr(CtfWriter) writer = create_trace(fixture, "a", HOST_A, 0, &stream);

	write_event(stream, 1000, 1);
	ctf_write_loss(stream, 2000, 40);
	write_event(stream, 2000, 2);
	ctf_write_loss(stream, 3000, UINT64_C(1) << 63);
	assert_true(ctf_writer_flush(writer, NULL));
	expect(fixture, "1@0 2@1000 ");
	assert_int_equal(fixture->lost_events, 41);
}

static void own_events_may_lack_fields_or_have_others(void **state)
{
	static const struct ctf_field older[] = { CTF_FIELD("name", STRING), { 0 } };
	static const struct ctf_field newer[] = { CTF_FIELD("unknown", STRING),
						  CTF_FIELD("calls", U32),
						  { 0 } };
	struct fixture *fixture = *state;
	struct ctf_stream *stream;
	g_autoptr(CtfWriter) writer = create_trace(fixture, "a", HOST_A, 0, &stream);
	g_autoptr(Model) model = model_create(&fixture->sink, NULL);

	ctf_write(stream, ctf_writer_declare(writer, event_schema(EVENT_filter).name, older), 1,
		  (union ctf_value[]){ { .s = 1 }, { .text = "skip" } });
	ctf_write(stream, ctf_writer_declare(writer, event_schema(EVENT_dropped).name, newer), 2,
		  (union ctf_value[]){ { .s = 1 }, { .text = "text" }, { .u = 7 } });
	assert_true(ctf_writer_flush(writer, NULL));
	assert_true(trace_read(fixture->directory, model, NULL));
	assert_int_equal(model->dropped_calls, 7);
	assert_int_equal(model->filters->len, 1);

	const struct trace_filter *filter = &g_array_index(model->filters, struct trace_filter, 0);

	assert_string_equal(filter->name, "skip");
	assert_string_equal(filter->value, "");
	assert_false(filter->matched);
}

/* libbabeltrace2 tries to build an object for each of a billion words. */
static void a_huge_length_costs_only_its_packet(void **state)
{
	const off_t packet_start = 84, event_size = 24, packet_size = packet_start + event_size;
	struct fixture *fixture = *state;
	struct ctf_stream *stream;
	g_autoptr(CtfWriter) writer = create_trace(fixture, "a", HOST_A, 0, &stream);
	g_autoptr(GString) intact = g_string_new(NULL);

	for (int i = 0; i < 40; i++) {
		write_event(stream, 1000 + i, i + 1);
		assert_true(ctf_writer_flush(writer, NULL));
		if (i != 20)
			g_string_append_printf(intact, "%d@%d ", i + 1, i);
	}
	overwrite(fixture, "a/stream", 21 * packet_size - sizeof(uint32_t), 1u << 30);
	expect(fixture, intact->str);
	assert_true(fixture->lost_events > 0);
}

/* The last test, as a hard limit cannot be raised again. */
static void more_traces_than_descriptors(void **state)
{
	g_autoptr(GString) all = g_string_new(NULL);

	for (int i = 0; i < 300; i++) {
		g_autofree char *name = g_strdup_printf("%d", i);

		write_pair(*state, name, HOST_A, 0, 1000 + 20 * i, 2 * i + 1);
		g_string_append_printf(all, "%d@%d %d@%d ", 2 * i + 1, 20 * i, 2 * i + 2,
				       20 * i + 15);
	}
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 48, 48 }), 0);
	expect(*state, all->str);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(one_host_merges_on_raw_clock_values),
		TEST(hosts_merge_by_their_offsets),
		TEST(impossible_discarded_counts_stand_for_one),
		TEST(own_events_may_lack_fields_or_have_others),
		TEST(a_huge_length_costs_only_its_packet),
		TEST(more_traces_than_descriptors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
