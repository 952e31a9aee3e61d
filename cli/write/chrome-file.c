/* SPDX-License-Identifier: MIT */
/* Formats trace events, one to a line, and accounts for their size. */
#include "cli/write/chrome-file.h"

#include "cli/render/json.h"

#include <inttypes.h>

#define FLUSH_SIZE (64u << 10)
/* More than the text before and after the events. */
#define FRAME_SIZE 256

static unsigned int class_of(int64_t duration_ns)
{
	unsigned int decade = 0;

	for (; duration_ns >= 100; duration_ns /= 10)
		decade++;
	return decade * 100 + duration_ns;
}

static int64_t shortest_of_class(unsigned int class)
{
	int64_t duration_ns = class % 100;

	for (unsigned int decade = class / 100; decade > 0; decade--)
		duration_ns *= 10;
	return duration_ns;
}

void chrome_file_init(struct chrome_file *file)
{
	*file = (struct chrome_file){ .text = g_string_new(NULL),
				      .other_data = g_string_new(NULL),
				      .kept_bytes = FRAME_SIZE };
}

void chrome_file_deinit(struct chrome_file *file)
{
	g_string_free(file->text, TRUE);
	g_string_free(file->other_data, TRUE);
}

bool chrome_file_fit(struct chrome_file *file, uint64_t max_size)
{
	uint64_t size = file->kept_bytes + file->other_data->len;

	for (unsigned int class = CHROME_CLASSES; class -- > 0;) {
		size += file->bytes[class];
		if (file->bytes[class] > 0 && size > max_size) {
			int64_t step_ns = shortest_of_class(class / 100 * 100 + 1);

			file->threshold_ns =
				MIN(shortest_of_class(class), CHROME_KEEP - step_ns) + step_ns;
			break;
		}
	}
	return file->kept_bytes + file->other_data->len <= max_size;
}

void chrome_file_begin(struct chrome_file *file, FILE *out)
{
	file->out = out;
	file->flows = 0;
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
}

static void flush(struct chrome_file *file)
{
	/* Each event begins with a comma, which the first must not have. */
	size_t skip = !file->started && file->text->len > 0;

	fwrite(file->text->str + skip, 1, file->text->len - skip, file->out);
	file->started |= skip;
	g_string_truncate(file->text, 0);
}

void chrome_file_end(struct chrome_file *file, uint64_t lost_events)
{
	flush(file);
	fprintf(file->out,
		"\n],\"otherData\":{\"version\":\"threadline " THREADLINE_VERSION
		"\",\"min_duration_ns\":%" PRId64 ",\"lost_events\":%" PRIu64 "%s}}\n",
		file->threshold_ns, lost_events, file->other_data->str);
}

static char *put_number(char *out, uint64_t number)
{
	char digits[20];
	size_t count = 0;

	do {
		digits[count++] = '0' + number % 10;
		number /= 10;
	} while (number > 0);
	while (count > 0)
		*out++ = digits[--count];
	return out;
}

/* The format counts microseconds. */
static char *put_time(char *out, uint64_t ns)
{
	out = put_number(out, ns / 1000);
	*out++ = '.';
	for (unsigned int unit = 100; unit > 0; unit /= 10)
		*out++ = '0' + ns / unit % 10;
	return out;
}

struct entry {
	char phase;
	struct chrome_row row;
	int64_t time_ns, duration_ns;
	const char *more; /* members, each after a comma */
	const char *category, *name, *args;
};

/* printf() would take most of an export's time. */
static void add(struct chrome_file *file, const struct entry *entry, int64_t weight)
{
	char head[160], *end = head;

	if (weight < file->threshold_ns)
		return;
	end = stpcpy(end, ",\n{\"ph\":\"");
	*end++ = entry->phase;
	end = put_number(stpcpy(end, "\",\"pid\":"), entry->row.pid);
	end = put_number(stpcpy(end, ",\"tid\":"), entry->row.tid);
	end = put_time(stpcpy(end, ",\"ts\":"), entry->time_ns);
	if (entry->phase == 'X')
		end = put_time(stpcpy(end, ",\"dur\":"), entry->duration_ns);
	g_string_append_len(file->text, head, end - head);
	if (entry->more)
		g_string_append(file->text, entry->more);
	if (entry->category)
		g_string_append_printf(file->text, ",\"cat\":\"%s\"", entry->category);
	g_string_append(g_string_append(file->text, ",\"name\":"), entry->name);
	if (entry->args)
		g_string_append(g_string_append(file->text, ",\"args\":"), entry->args);
	g_string_append_c(file->text, '}');

	if (!file->out) {
		*(weight == CHROME_KEEP ? &file->kept_bytes : &file->bytes[class_of(weight)]) +=
			file->text->len;
		g_string_truncate(file->text, 0);
	} else if (file->text->len >= FLUSH_SIZE) {
		flush(file);
	}
}

void chrome_slice(struct chrome_file *file, struct chrome_row row, const char *category,
		  const char *name, int64_t start_ns, int64_t end_ns, const char *args)
{
	int64_t duration_ns = MAX(end_ns - start_ns, 0);

	add(file, &(struct entry){ 'X', row, start_ns, duration_ns, NULL, category, name, args },
	    duration_ns);
}

void chrome_instant(struct chrome_file *file, struct chrome_row row, const char *category,
		    const char *name, int64_t time_ns, const char *args, int64_t weight)
{
	add(file, &(struct entry){ 'i', row, time_ns, 0, ",\"s\":\"t\"", category, name, args },
	    weight);
}

void chrome_arrow(struct chrome_file *file, const char *category, const char *name,
		  struct chrome_row from, int64_t from_ns, struct chrome_row to, int64_t to_ns,
		  int64_t weight)
{
	uint64_t id = ++file->flows;
	g_autofree char *start = g_strdup_printf(",\"id\":%" PRIu64, id);
	g_autofree char *finish = g_strdup_printf(",\"id\":%" PRIu64 ",\"bp\":\"e\"", id);

	to_ns = MAX(to_ns, from_ns);
	chrome_instant(file, from, category, name, from_ns, NULL, weight);
	add(file, &(struct entry){ 's', from, from_ns, 0, start, category, name, NULL }, weight);
	chrome_instant(file, to, category, name, to_ns, NULL, weight);
	add(file, &(struct entry){ 'f', to, to_ns, 0, finish, category, name, NULL }, weight);
}

void chrome_name_row(struct chrome_file *file, struct chrome_row row, const char *kind,
		     const char *name, int64_t sort_index)
{
	g_autofree char *quoted = json_quote(name);
	g_autofree char *name_key = g_strdup_printf("\"%s_name\"", kind);
	g_autofree char *name_args = g_strdup_printf("{\"name\":%s}", quoted);
	g_autofree char *order_key = g_strdup_printf("\"%s_sort_index\"", kind);
	g_autofree char *order_args = g_strdup_printf("{\"sort_index\":%" PRId64 "}", sort_index);

	add(file, &(struct entry){ .phase = 'M', .row = row, .name = name_key, .args = name_args },
	    CHROME_KEEP);
	add(file,
	    &(struct entry){ .phase = 'M', .row = row, .name = order_key, .args = order_args },
	    CHROME_KEEP);
}
