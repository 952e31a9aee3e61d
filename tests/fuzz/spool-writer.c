/* SPDX-License-Identifier: MIT */
/* Most steps write what a library would, so that the collector meets damage deep inside. */
#include "tests/fuzz/spool-writer.h"

#include "cli/os/deadline.h"
#include "tests/fuzz/fuzz.h"

/* The control block's, the bystander's, and those that a script may claim. */
#define EXTENTS 8
#define LIST_MAX 2048
#define FRAMES_MAX 64
/* A stack record with all its frames, and what a writer may touch past its end. */
#define RECORD_MAX (2 + (5 + 2 * FRAMES_MAX) * BATCH_OPERAND_MAX + 8)

/* The library's side of one program image, and of the thread that it last chose. */
struct image {
	uint32_t index, head, last_message;
	int32_t pid, tid;
	struct spool_header *header;
	struct spool_slot *slot;
	uint8_t *cursor;
	uint8_t *extents[EXTENTS]; /* by ordinal */
};

static struct writer {
	struct arena *arena;
	uint8_t *memory[EXTENTS];
	struct image images[EXTENTS]; /* by the index of the first extent */
	struct image *image, *bystander;
	uint32_t claimed;
	struct line race; /* a poke, made when so many more events have been emitted */
	uint64_t race_countdown;
} writer;

/* REGION OFFSET VALUE SIZE. The regions: the header, the last message, the slot, the claim. */
static void poke(const struct line *line)
{
	const struct image *image = writer.image;
	uint64_t region = line->numbers[0] % 4, offset = line->numbers[1];
	size_t size = CLAMP(line->numbers[3], 1, sizeof(uint64_t));
	const struct ring regions[] = {
		{ (uint8_t *) image->header, SPOOL_QUEUE_OFFSET - 1 },
		spool_queue(image->header),
		{ (uint8_t *) image->slot, SPOOL_BATCH_SIZE_MAX - 1 },
		{ (uint8_t *) &writer.arena->control->claims[image->index],
		  15 }, /* up to own_pid */
	};

	ring_write(regions[region], offset + (region == 1 ? image->last_message : 0),
		   &line->numbers[2], size);
}

static void send_event(struct image *image, enum event_id id, void *fields)
{
	size_t size = message_size(id, fields);

	message_write(spool_queue(image->header), image->head, id, fields);
	image->last_message = image->head;
	image->header->head = image->head += size;
}

static uint8_t *claim_extent(struct spool_claim claim)
{
	uint32_t index = ++writer.claimed;

	claim.state = CLAIM_READY;
	writer.arena->control->claims[index] = claim;
	writer.arena->control->extents_used = index + 1;
	return writer.memory[index];
}

/* SLOT TID. As in every event that a script sends, its start time is 0. */
static void choose_thread(const struct line *line)
{
	struct image *image = writer.image;
	uint32_t index = line->numbers[0] % (5 * SPOOL_EXTENT_SIZE / 2 / SPOOL_SLOT_SIZE - 3),
		 ordinal;
	size_t offset = spool_slot_place(index, false, &ordinal);

	if (!image->extents[ordinal])
		return;
	image->slot = (struct spool_slot *) (image->extents[ordinal] + offset);
	image->cursor = spool_records(image->slot);
	image->header->slots_used = MAX(image->header->slots_used, index + 1);
	spool_begin_change(&image->slot->changes);
	image->slot->tid = image->tid = (int32_t) line->numbers[1];
	spool_end_change(&image->slot->changes);
}

/* OWN-PID PID PARENT-PID FOREIGN */
static void start_image(const struct line *line)
{
	uint32_t index = writer.claimed + 1;

	if (index == EXTENTS)
		return;

	struct image *image = writer.image = &writer.images[index];

	image->index = index;
	image->pid = (int32_t) line->numbers[0];
	image->extents[0] =
		claim_extent((struct spool_claim){ .first = index,
						   .own_pid = image->pid,
						   .pid = (int32_t) line->numbers[1],
						   .parent_pid = (int32_t) line->numbers[2],
						   .foreign = line->numbers[3] });
	image->header = (struct spool_header *) image->extents[0];
	image->header->magic = SPOOL_MAGIC;
	choose_thread(&(struct line){ .numbers = { 0, line->numbers[0] } });
}

/* ORDINAL */
static void add_extent(const struct line *line)
{
	if (writer.claimed + 1 < EXTENTS)
		writer.image->extents[line->numbers[0] % EXTENTS] =
			claim_extent((struct spool_claim){ .first = writer.image->index,
							   .ordinal = line->numbers[0] });
}

static bool has_room(const struct image *image)
{
	return image->cursor + RECORD_MAX <
	       spool_records(image->slot) + SPOOL_BATCH_SIZE_MAX - sizeof(struct batch_header);
}

/* DEPTH OUTER INNER REPEATS */
static void put_stack(const struct line *line)
{
	struct image *image = writer.image;
	uint64_t outer = line->numbers[1] % FRAMES_MAX, inner = line->numbers[2] % FRAMES_MAX;
	const uint64_t operands[] = { 1, 0, line->numbers[0], outer, inner };

	for (uint64_t repeat = 0; repeat <= line->numbers[3] && has_room(image); repeat++) {
		uint8_t *at = batch_operands(image->cursor);

		for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
			at = batch_put_operand(at, operands[i]);
		for (uint64_t i = 0; i < outer + inner; i++)
			at = batch_put_step(at, 16);
		image->cursor = batch_seal(image->cursor, at, BATCH_OP_STACK);
	}
}

/* SEQUENCE */
static void open_batch(const struct line *line)
{
	struct spool_slot *slot = writer.image->slot;

	spool_begin_change(&slot->changes);
	slot->open = true;
	slot->sent = 0;
	slot->batch = (struct batch_header){ .version = BATCH_VERSION,
					     .sequence = line->numbers[0],
					     .begin.ns = monotonic_ns() };
	writer.image->cursor = spool_records(slot);
	put_stack(&(struct line){ 0 });
	spool_end_change(&slot->changes);
}

/* ENTRIES EXITS TICKS STEP */
static void put_calls(const struct line *line)
{
	struct image *image = writer.image;

	for (uint64_t i = 0; i < line->numbers[0] && has_room(image); i++)
		image->cursor = batch_put_entry(image->cursor, line->numbers[2],
						(int64_t) line->numbers[3]);
	for (uint64_t i = 0; i < line->numbers[1] && has_room(image); i++)
		image->cursor = batch_put_exit(image->cursor, line->numbers[2]);
}

/* DEPTH */
static void put_unwind(const struct line *line)
{
	struct image *image = writer.image;

	if (!has_room(image))
		return;

	uint8_t *at = batch_put_operand(batch_operands(image->cursor), 1);

	at = batch_put_operand(at, line->numbers[0]);
	image->cursor = batch_seal(image->cursor, at, BATCH_OP_UNWIND);
}

/* REPEATS, which can fill the queue and overrun it. */
static void flush(const struct line *line)
{
	struct image *image = writer.image;
	struct spool_slot *slot = image->slot;
	uint16_t length = (uint16_t) (image->cursor - spool_records(slot));
	struct calls_fields fields = { .time = monotonic_ns(),
				       .pid = image->pid,
				       .tid = image->tid,
				       .words = { (const uint64_t *) &slot->batch,
						  (sizeof(slot->batch) + length + 7) / 8 } };

	slot->batch.length = length;
	slot->batch.end.ns = monotonic_ns();
	for (uint64_t i = 0; i <= line->numbers[0] % 128; i++)
		send_event(image, EVENT_calls, &fields);
	slot->sent = length;
}

static uint64_t read_number(const char *text)
{
	uint64_t number = g_ascii_strtoull(text, NULL, 0);

	return (uint32_t) number == BYSTANDER ? 0 : number;
}

/* The number of a list is its length. */
static void set_field(const struct field_schema *field, const char *text, void *fields)
{
	static const uint64_t list[LIST_MAX] = { 101, 102, UINT64_MAX };
	static const char name[THREAD_NAME_SIZE] = "name";
	void *member = (char *) fields + field->offset;
	uint64_t number = read_number(text);

	if (field->kind == FIELD_STRING)
		*(const char **) member = text;
	else if (field->kind == FIELD_NAME)
		*(const char **) member = name;
	else if (field->kind == FIELD_WORDS)
		*(struct words *) member = (struct words){ list, number % LIST_MAX };
	else if (field->kind == FIELD_IDS)
		*(struct ids *) member = (struct ids){ (const int32_t *) list, number % LIST_MAX };
	else if (field->kind == FIELD_U64 || field->kind == FIELD_ADDRESS)
		*(uint64_t *) member = number;
	else
		*(uint32_t *) member = (uint32_t) number;
}

/* WORDS are pairs of a field's name and its value. By default it is the thread's event, of now. */
static void read_fields(enum event_id id, char **words, union event_fields *fields)
{
	for (const struct field_schema *field = event_schema(id).fields; field->name; field++) {
		void *member = (char *) fields + field->offset;

		set_field(field, "", fields);
		if (strcmp(field->name, "pid") == 0)
			*(int32_t *) member = writer.image->pid;
		else if (strcmp(field->name, "tid") == 0)
			*(int32_t *) member = writer.image->tid;
		else if (strcmp(field->name, "time") == 0)
			*(uint64_t *) member = monotonic_ns();
		for (char **word = words; word[0] && word[1]; word += 2)
			if (strcmp(word[0], field->name) == 0)
				set_field(field, word[1], fields);
	}
}

/* [FIELD VALUE]... */
static void post_wait(const struct line *line)
{
	struct spool_wait *wait = &writer.image->slot->wait;
	union event_fields fields;

	read_fields(EVENT_wait_pending, line->words, &fields);
	spool_begin_change(&wait->changes);
	wait->size = message_size(EVENT_wait_pending, &fields);
	if (wait->size <= sizeof(wait->message))
		message_write((struct ring){ (uint8_t *) wait->message, SIZE_MAX }, 0,
			      EVENT_wait_pending, &fields);
	spool_end_change(&wait->changes);
}

static void begin_to_end(const struct line *line G_GNUC_UNUSED)
{
	writer.image->slot->end_time = monotonic_ns();
}

/* CALLS EVENTS DEFERRED-CALLS FAILED-CLAIMS */
static void lose(const struct line *line)
{
	writer.image->header->dropped_calls = line->numbers[0];
	writer.image->header->dropped_events = line->numbers[1];
	writer.image->slot->deferred_calls = line->numbers[2];
	writer.arena->control->failed_claims = line->numbers[3];
}

/* EVENTS, and the next line is the poke. */
static void race(const struct line *line)
{
	writer.race_countdown = line->numbers[0];
}

static void poke_now_or_later(const struct line *line)
{
	writer.race = *line;
	if (!writer.race_countdown)
		poke(line);
}

static const struct step steps[] = {
	{ "image", start_image },
	{ "extent", add_extent },
	{ "thread", choose_thread },
	{ "batch", open_batch },
	{ "switch", put_stack },
	{ "call", put_calls },
	{ "unwind", put_unwind },
	{ "flush", flush },
	{ "post", post_wait },
	{ "end", begin_to_end },
	{ "lose", lose },
	{ "poke", poke_now_or_later },
	{ "race", race },
	{ 0 },
};

static void take_if_among(const struct step *step, const char *name, const struct line *line)
{
	for (; step && step->name; step++)
		if (strcmp(name, step->name) == 0)
			step->take(line);
}

void writer_take_step(const char *text, const struct step *others)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	struct line line = { .words = words + 1 };
	union event_fields fields;

	if (!words[0])
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(line.numbers) && line.words[i]; i++)
		line.numbers[i] = read_number(line.words[i]);
	take_if_among(steps, words[0], &line);
	take_if_among(others, words[0], &line);
	for (enum event_id id = 0; id < EVENT_COUNT; id++) {
		if (strcmp(words[0], event_schema(id).name + strlen(EVENT_PROVIDER ":")) != 0)
			continue;
		read_fields(id, line.words, &fields);
		send_event(writer.image, id, &fields);
	}
}

/* It sends a batch after every four calls, and leaves the last to the collector. */
void writer_call_in_bystander(uint64_t earlier)
{
	struct image *image = writer.image;

	writer.image = writer.bystander;
	if (earlier % 4 == 0) {
		if (earlier)
			flush(&(struct line){ 0 });
		open_batch(&(struct line){ .numbers = { earlier / 4 } });
	}
	put_calls(&(struct line){ .numbers = { 1, 1 } });
	writer.image = image;
}

void writer_note_event(void)
{
	if (writer.race_countdown && --writer.race_countdown == 0)
		poke(&writer.race);
}

void writer_init(struct arena *arena)
{
	writer = (struct writer){ .arena = arena };
	for (uint32_t i = 1; i < EXTENTS; i++) {
		writer.memory[i] = arena_map(arena, i);
		require(writer.memory[i]);
	}
	start_image(&(struct line){ .numbers = { BYSTANDER, BYSTANDER } });
	writer_take_step("thread_start", NULL);
	writer.bystander = writer.image;
	writer_take_step("image 101 101", NULL);
}

void writer_deinit(void)
{
	for (uint32_t i = 1; i < EXTENTS; i++)
		arena_release(writer.arena, i, writer.memory[i]);
	writer.arena->control->extents_used = writer.arena->control->failed_claims = 0;
}
