/* SPDX-License-Identifier: MIT */
/* Sums waits by object. */
#include "cli/analysis/waits.h"

#include "cli/util/sum.h"

#include <string.h>

static struct waits *owner(struct sink *sink)
{
	return sink_owner(sink, struct waits, sink);
}

static guint object_hash(const void *key)
{
	const struct waited_object *object = key;

	return g_int64_hash(&object->address) + object->process->id;
}

static gboolean object_equal(const void *left, const void *right)
{
	const struct waited_object *a = left, *b = right;

	return a->process == b->process && a->address == b->address && a->symbol == b->symbol &&
	       strcmp(a->kind, b->kind) == 0;
}

static void object_destroy(void *data)
{
	struct waited_object *object = data;

	g_clear_pointer(&object->shares, g_hash_table_unref);
	g_free(object);
}

static struct waited_object *object_of(struct waits *waits, const struct thread *thread,
				       const struct wait_event *wait)
{
	/* A thread's name may change between two joins. */
	struct waited_object key = { .process = thread->process,
				     .kind = wait->kind,
				     .address = wait->address,
				     .symbol = strcmp(wait->kind, "join") ? wait->name : NULL };
	struct waited_object *object = g_hash_table_lookup(waits->index, &key);

	if (!object) {
		object = g_memdup2(&key, sizeof(key));
		g_hash_table_add(waits->index, object);
		g_ptr_array_add(waits->objects, object);
	}
	return object;
}

static void add_share(struct waited_object *object, const struct thread *waker, int64_t ns)
{
	if (!object->shares)
		object->shares = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	int64_t *share = g_hash_table_lookup(object->shares, waker);

	if (!share) {
		share = g_new0(int64_t, 1);
		g_hash_table_insert(object->shares, (void *) waker, share);
	}
	sum_add(share, ns);
}

static void count_wait(struct waits *waits, const struct thread *thread,
		       const struct wait_event *wait, int64_t ns)
{
	if (waits->kinds && !g_strv_contains((const char *const *) waits->kinds, wait->kind))
		return;

	struct waited_object *object = object_of(waits, thread, wait);

	object->count++;
	object->timeouts += wait->timed_out;
	object->ongoing += wait->ongoing;
	sum_add(&object->total_ns, ns);
	if (wait->by && !wait->ongoing)
		add_share(object, wait->by, ns);
	if (object->count == 1 || ns > object->max_ns) {
		object->max_ns = ns;
		object->longest = *wait;
		object->longest_waiter = thread;
	}
}

static int64_t time_between(int64_t start_ns, int64_t end_ns)
{
	int64_t ns;

	return __builtin_sub_overflow(end_ns, start_ns, &ns) ? INT64_MAX : MAX(ns, 0);
}

static void on_point(struct sink *sink, struct thread *thread, const struct point *point)
{
	struct waits *waits = owner(sink);

	if (point->kind == POINT_WAIT && !blocked_take_wait(&waits->blocked, thread, point))
		count_wait(waits, thread, &point->wait,
			   time_between(point->wait.start_ns, point->time_ns));
}

static void on_leave(struct sink *sink, struct thread *thread, const struct frame *frame,
		     int64_t end_ns, enum call_end how)
{
	(void) end_ns;
	blocked_take_leave(&owner(sink)->blocked, thread, frame, how);
}

struct waits *waits_create(void)
{
	static const struct sink_ops ops = { .leave = on_leave, .point = on_point };
	struct waits *waits = g_new0(struct waits, 1);

	waits->sink.ops = &ops;
	blocked_init(&waits->blocked);
	waits->objects = g_ptr_array_new_with_free_func(object_destroy);
	waits->index = g_hash_table_new(object_hash, object_equal);
	return waits;
}

void waits_destroy(struct waits *waits)
{
	if (!waits)
		return;
	blocked_deinit(&waits->blocked);
	g_hash_table_unref(waits->index);
	g_ptr_array_unref(waits->objects);
	g_free(waits);
}

int64_t waits_time_so_far(const struct blocked_thread *entry, const struct model *model)
{
	const struct thread *thread = entry->thread;

	return time_between(entry->wait.start_ns,
			    thread->ended ? MIN(thread->end_ns, model->end_ns) : model->end_ns);
}

static int by_total(const void *left, const void *right)
{
	const struct waited_object *a = *(void *const *) left, *b = *(void *const *) right;

	return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

void waits_finish(struct waits *waits, const struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct blocked_thread *entry =
			g_hash_table_lookup(waits->blocked.threads, model->threads->pdata[i]);

		if (entry)
			count_wait(waits, entry->thread, &entry->wait,
				   waits_time_so_far(entry, model));
	}
	g_ptr_array_sort(waits->objects, by_total);
}

static int by_share(const void *left, const void *right)
{
	const struct waker_share *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return a->total_ns < b->total_ns ? 1 : -1;
	return a->thread->id < b->thread->id ? -1 : 1;
}

GArray *waits_wakers(const struct waited_object *object)
{
	GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct waker_share));
	GHashTableIter iterator;
	void *thread, *ns;

	if (!object->shares)
		return shares;
	g_hash_table_iter_init(&iterator, object->shares);
	while (g_hash_table_iter_next(&iterator, &thread, &ns))
		g_array_append_vals(shares, &(struct waker_share){ thread, *(int64_t *) ns }, 1);
	g_array_sort(shares, by_share);
	return shares;
}
