/* SPDX-License-Identifier: MIT */
/* Formats trace events, one to a line, and accounts for their size. */
#include "cli/write/chrome-file.h"

#include "cli/render/values.h"

#include <inttypes.h>

#define FLUSH_SIZE (64u << 10)
/* More than the text before and after the events. */
#define FRAME_SIZE 256
#define FS_PER_NS 1000000

void chrome_file_init(struct chrome_file *file, int64_t min_duration_ns)
{
	*file = (struct chrome_file){ .text = g_string_new(NULL),
				      .threshold_ns = min_duration_ns,
				      .other_data = g_string_new(NULL) };
}

void chrome_file_deinit(struct chrome_file *file)
{
	g_string_free(file->text, TRUE);
	g_string_free(file->other_data, TRUE);
}

void chrome_file_fit(struct chrome_file *file, uint64_t max_size)
{
	budget_add(&file->budget, WEIGHT_KEEP, FRAME_SIZE + file->other_data->len);

	int64_t threshold_ns = budget_threshold(&file->budget, max_size);

	file->threshold_ns = MAX(file->threshold_ns, threshold_ns);
	budget_warn(threshold_ns, max_size, file->budget.kept_bytes <= max_size);
}

void chrome_file_begin(struct chrome_file *file, FILE *out)
{
	file->out = out;
	file->flows = file->deepest = 0;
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
static char *put_time(char *out, struct chrome_time time)
{
	uint64_t ns = time.ns - (time.fs < 0);
	unsigned int fs = time.fs < 0 ? time.fs + FS_PER_NS : time.fs;

	out = put_number(out, ns / 1000);
	*out++ = '.';
	for (unsigned int unit = 100; unit > 0; unit /= 10)
		*out++ = '0' + ns / unit % 10;
	for (unsigned int unit = FS_PER_NS / 10; fs > 0; fs %= unit, unit /= 10)
		*out++ = '0' + fs / unit;
	return out;
}

struct entry {
	char phase;
	struct chrome_row row;
	struct chrome_time time, duration;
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
	end = put_time(stpcpy(end, ",\"ts\":"), entry->time);
	if (entry->phase == 'X')
		end = put_time(stpcpy(end, ",\"dur\":"), entry->duration);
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
		budget_add(&file->budget, weight, file->text->len);
		g_string_truncate(file->text, 0);
	} else if (file->text->len >= FLUSH_SIZE) {
		flush(file);
	}
}

void chrome_slice(struct chrome_file *file, struct chrome_row row, const struct chrome_slice *slice)
{
	struct entry entry = { .phase = 'X',
			       .row = row,
			       .time = slice->start,
			       .duration = { slice->end.ns - slice->start.ns,
					     slice->end.fs - slice->start.fs },
			       .category = slice->look.category,
			       .name = slice->look.name };
	int64_t weight = slice->look.always_kept ? WEIGHT_KEEP : entry.duration.ns;
	g_autoptr(GBytes) values = slice->look.values;

	if (weight < file->threshold_ns)
		return;

	g_autofree char *args = values ? json_values_by_name(values) : NULL;

	entry.args = args;
	file->deepest = MAX(file->deepest, slice->depth);
	add(file, &entry, weight);
}

void chrome_instant(struct chrome_file *file, struct chrome_row row, const char *category,
		    const char *name, int64_t time_ns, const char *args, int64_t weight)
{
	add(file,
	    &(struct entry){
		    'i', row, { time_ns, 0 }, { 0 }, ",\"s\":\"t\"", category, name, args },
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
	add(file, &(struct entry){ 's', from, { from_ns, 0 }, { 0 }, start, category, name, NULL },
	    weight);
	chrome_instant(file, to, category, name, to_ns, NULL, weight);
	add(file, &(struct entry){ 'f', to, { to_ns, 0 }, { 0 }, finish, category, name, NULL },
	    weight);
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
	    WEIGHT_KEEP);
	add(file,
	    &(struct entry){ .phase = 'M', .row = row, .name = order_key, .args = order_args },
	    WEIGHT_KEEP);
}
