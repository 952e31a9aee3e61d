/* SPDX-License-Identifier: MIT */
/* The results of `inspect` as text. */
#include "cli/inspect/batch-fields.h"
#include "cli/inspect/show.h"
#include "cli/render/columns.h"
#include "cli/util/nanoseconds.h"
#include "cli/util/phrase.h"
#include "cli/util/text.h"

#include <inttypes.h>
#include <time.h>

#define EDGE_PACKETS 3 /* shown at each end of a long stream */
#define BYTES_PER_LINE 8

/* In local time, as babeltrace2 and Trace Compass show it. */
static struct quantity format_moment(int64_t ns)
{
	struct quantity out = { "?" };
	int64_t fraction = (ns % NS_PER_S + NS_PER_S) % NS_PER_S;
	time_t seconds = ns / NS_PER_S - (ns % NS_PER_S < 0);
	struct tm parts;

	if (ns != TIME_UNKNOWN && localtime_r(&seconds, &parts))
		snprintf(out.text, sizeof(out.text), "%02d:%02d:%02d.%09" PRId64, parts.tm_hour,
			 parts.tm_min, parts.tm_sec, fraction);
	return out;
}

static void put_number(struct columns *columns, uint64_t number)
{
	g_string_append_printf(columns_next(columns), "%" PRIu64, number);
}

static void put_packet(struct columns *columns, const struct survey_stream *stream, guint index)
{
	const struct survey_packet *packet = survey_packet(stream, index);

	put_number(columns, index);
	put_number(columns, packet->offset);
	put_number(columns, packet->size);
	put_number(columns, (packet->content_bits + 7) / 8);
	put_number(columns, packet->events);
	columns_put(columns, packet->discarded ? STYLE_BAD : STYLE_PLAIN,
		    format_count(packet->discarded).text);
	columns_put(columns, STYLE_PLAIN, format_moment(packet->begin_ns).text);
	columns_put(columns, STYLE_PLAIN, format_moment(packet->end_ns).text);
	columns_put(columns, STYLE_BAD, packet->verified ? "" : "not verified");
}

static void print_packets(const struct show *show, const struct survey_stream *stream)
{
	static const char *const headings[] = { "  packet",  "offset", "size", "content", "events",
						"discarded", "begin",  "end",  "" };
	g_autoptr(Columns) columns = columns_create(&show->terminal);
	guint count = stream->packets->len, hidden = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
		columns_add(columns, headings[i], ALIGN_RIGHT);
	for (guint i = 0; i < count; i++) {
		if (show->every_packet || i < EDGE_PACKETS || i + EDGE_PACKETS >= count)
			put_packet(columns, stream, i);
		else
			hidden++;
	}
	if (count > 0)
		columns_print(columns);
	if (hidden > 0)
		terminal_say(&show->terminal, STYLE_FAINT,
			     "  and %s between those; --stream %u lists all",
			     format_count(hidden).text, stream->number);
}

static void print_stream(const struct show *show, const struct survey_stream *stream)
{
	g_autoptr(GString) line = g_string_new("\n");
	uint64_t discarded = 0;

	for (guint i = 0; i < stream->packets->len; i++)
		discarded += survey_packet(stream, i)->discarded;
	styled_printf(&show->terminal, line, STYLE_STRONG, "stream %u: %s", stream->number,
		      stream->name);
	g_string_append_printf(line, " (%s, ", format_size(stream->size).text);
	if (stream->cpu != UNKNOWN_COUNT)
		g_string_append_printf(line, "CPU %" PRIu64 ", ", stream->cpu);
	g_string_append_printf(line, "%s", counted(stream->events, "event").text);
	if (discarded > 0)
		styled_printf(&show->terminal, line, STYLE_BAD, ", %s discarded",
			      format_count(discarded).text);
	terminal_put_line(&show->terminal, g_string_append_c(line, ')'));
	print_packets(show, stream);
}

static void print_classes(const struct show *show, const struct survey_trace *trace)
{
	g_autoptr(GPtrArray) classes = survey_sorted_classes(trace);
	g_autoptr(Columns) columns = columns_create(&show->terminal);

	columns_add(columns, "  events", ALIGN_RIGHT);
	columns_add(columns, "bytes", ALIGN_RIGHT);
	columns_add(columns, "id", ALIGN_RIGHT);
	columns_add(columns, "event class", ALIGN_LEFT);
	for (guint i = 0; i < classes->len; i++) {
		const struct survey_class *class = classes->pdata[i];

		columns_put(columns, STYLE_PLAIN, format_count(class->count).text);
		columns_put(columns, STYLE_PLAIN,
			    class->bytes == UNKNOWN_COUNT ? "?" : format_count(class->bytes).text);
		put_number(columns, class->id);
		columns_put(columns, STYLE_PLAIN, class->name);
	}
	if (classes->len > 0)
		columns_print(columns);
}

static void print_survey(struct show *show, const struct survey *survey)
{
	for (guint i = 0; i < survey->traces->len; i++) {
		const struct survey_trace *trace = survey->traces->pdata[i];

		if (!trace_is_selected(trace))
			continue;
		terminal_say(&show->terminal, STYLE_ACCENT, "trace %s", trace->name);
		print_classes(show, trace);
		for (guint j = 0; j < trace->streams->len; j++)
			if (((const struct survey_stream *) trace->streams->pdata[j])->selected)
				print_stream(show, trace->streams->pdata[j]);
		fputc('\n', show->terminal.out);
	}
	terminal_say(
		&show->terminal, STYLE_FAINT,
		"--stream N --packet N lists a packet's events and fields with their offsets.");
}

static void append_value(GString *line, GVariant *value, uint64_t bits, bool hexadecimal)
{
	if (g_variant_is_of_type(value, G_VARIANT_TYPE_STRING)) {
		text_append_printable(g_string_append_c(line, '"'),
				      g_variant_get_string(value, NULL));
		g_string_append_c(line, '"');
	} else if (g_variant_is_of_type(value, G_VARIANT_TYPE_DOUBLE)) {
		g_string_append_printf(line, "%.17g", g_variant_get_double(value));
	} else if (g_variant_is_of_type(value, G_VARIANT_TYPE_UINT64)) {
		g_string_append_printf(line, hexadecimal ? "0x%" PRIx64 : "%" PRIu64,
				       g_variant_get_uint64(value));
	} else if (hexadecimal) {
		g_string_append_printf(line, "0x%" PRIx64,
				       g_variant_get_int64(value) & UINT64_MAX >> (64 - bits));
	} else {
		g_string_append_printf(line, "%" PRId64, g_variant_get_int64(value));
	}
}

static void append_record(GString *line, GVariant *record)
{
	GVariantIter members;
	const char *key;
	GVariant *value;

	g_variant_iter_init(&members, record);
	while (g_variant_iter_loop(&members, "{&sv}", &key, &value)) {
		g_string_append_printf(line, " %s=", key);
		append_value(line, value, 64, strcmp(key, "address") == 0);
	}
}

static void append_bytes(GString *line, const struct show *show, uint64_t offset, uint64_t size)
{
	const uint8_t *bytes = survey_bytes(show->stream) + offset;

	g_string_append_printf(line, "%10" PRIu64 " ", offset);
	for (uint64_t i = 0; i < BYTES_PER_LINE; i++) {
		if (i < size)
			g_string_append_printf(line, " %02x", bytes[i]);
		else
			g_string_append(line, "   ");
	}
}

static void print_field(const struct show *show, const struct located *field)
{
	g_autoptr(GString) line = g_string_new(NULL);
	uint64_t offset = field->bit / 8, size = located_size(field);

	append_bytes(line, show, offset, size);
	styled_printf(&show->terminal, line, STYLE_FAINT, "  %-8s", field->scope);
	styled_append(&show->terminal, line, STYLE_PLAIN, field->name);
	if (g_variant_is_of_type(field->value, G_VARIANT_TYPE_VARDICT))
		append_record(line, field->value);
	else
		append_value(g_string_append(line, " = "), field->value, field->bits,
			     field->hexadecimal);
	if (field->bit % 8 || field->bits % 8)
		styled_printf(&show->terminal, line, STYLE_FAINT, " (%" PRIu64 " bits from bit %u)",
			      field->bits, (unsigned int) (field->bit % 8));
	terminal_put_line(&show->terminal, line);
	for (uint64_t done = BYTES_PER_LINE; done < size; done += BYTES_PER_LINE) {
		append_bytes(line, show, offset + done, size - done);
		terminal_put_line(&show->terminal, line);
	}
}

static void print_fields(const struct show *show, const GArray *fields)
{
	for (guint i = 0; i < fields->len; i++)
		if (!batch_fields_cover(fields, &g_array_index(fields, struct located, i)))
			print_field(show, &g_array_index(fields, struct located, i));
}

static void begin_packet(struct show *show, guint index)
{
	const struct survey_packet *packet = survey_packet(show->stream, index);
	g_autoptr(GArray) fields = survey_packet_fields(show->stream, packet);

	terminal_say(&show->terminal, STYLE_ACCENT, "%s, packet %u: %" PRIu64 " bytes, %s-endian",
		     show->stream->name, index, packet->size,
		     show->stream->trace->dialect.big_endian ? "big" : "little");
	terminal_say(&show->terminal, STYLE_FAINT, "%10s  %-*s field", "offset", 3 * BYTES_PER_LINE,
		     "bytes");
	print_fields(show, fields);
}

static void print_event(void *data, const struct located_event *event)
{
	struct show *show = data;

	fputc('\n', show->terminal.out);
	terminal_say(&show->terminal, STYLE_STRONG,
		     "event %" PRIu64 ": %s at %s (clock %" PRIu64 "), %" PRIu64 " bytes",
		     show->events++, event->name, format_moment(event->time_ns).text, event->clock,
		     event->size);
	print_fields(show, event->fields);
}

static void end_packet(struct show *show, guint index)
{
	const struct survey_packet *packet = survey_packet(show->stream, index);
	uint64_t content = (packet->content_bits + 7) / 8;

	fputc('\n', show->terminal.out);
	if (!packet->verified)
		terminal_say(&show->terminal, STYLE_BAD, "The rest of the packet is not shown.");
	else
		terminal_say(&show->terminal, STYLE_FAINT,
			     "The events end at offset %" PRIu64 ", and the packet at %" PRIu64 ".",
			     packet->offset + content, packet->offset + packet->size);
}

const struct show_ops show_as_text = { print_survey, begin_packet, print_event, end_packet };
