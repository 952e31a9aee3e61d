/* SPDX-License-Identifier: MIT */
/* Sums waits by object or by call site, and the time of their holders. */
#include "cli/analysis/waits.h"

#include "cli/analysis/sites.h"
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

static guint site_hash(const void *key)
{
	return g_direct_hash(((const struct waited_object *) key)->site);
}

static gboolean site_equal(const void *left, const void *right)
{
	const struct waited_object *a = left, *b = right;

	return a->site == b->site && strcmp(a->kind, b->kind) == 0;
}

static guint hold_hash(const void *key)
{
	const struct hold *hold = key;

	return g_direct_hash(hold->stack) + (hold->thread ? hold->thread->id : 0);
}

static gboolean hold_equal(const void *left, const void *right)
{
	const struct hold *a = left, *b = right;

	return a->thread == b->thread && a->stack == b->stack;
}

static void object_destroy(void *data)
{
	struct waited_object *object = data;

	g_clear_pointer(&object->shares, g_hash_table_unref);
	g_clear_pointer(&object->holds, g_hash_table_unref);
	g_clear_pointer(&object->instances, g_hash_table_unref);
	g_clear_pointer(&object->longest.holds, g_array_unref);
	g_free(object);
}

const struct function *waits_site_of(struct waits *waits, const struct call_path *path)
{
	if (path && path->depth && !g_hash_table_contains(waits->sites, path))
		g_hash_table_insert(waits->sites, (void *) path, (void *) call_site(path));
	return g_hash_table_lookup(waits->sites, path);
}

static void add_instance(struct waited_object *object, const struct process *process,
			 uint64_t address)
{
	if (!object->instances)
		object->instances = g_hash_table_new(NULL, NULL);
	/* No address reaches the top 16 bits. */
	g_hash_table_add(object->instances,
			 GSIZE_TO_POINTER(address ^ (uint64_t) process->id << 48));
}

static struct waited_object *object_of(struct waits *waits, const struct thread *thread,
				       const struct wait_event *wait)
{
	/* A thread's name may change between two joins. */
	struct waited_object key = { .process = thread->process,
				     .kind = wait->kind,
				     .address = wait->address,
				     .symbol = strcmp(wait->kind, "join") ? wait->name : NULL,
				     .site = waits->by_site ? waits_site_of(waits, wait->stack)
							    : NULL };
	struct waited_object *object = g_hash_table_lookup(waits->index, &key);

	if (!object) {
		object = g_memdup2(&key, sizeof(key));
		g_hash_table_add(waits->index, object);
		g_ptr_array_add(waits->objects, object);
	}
	if (waits->by_site)
		add_instance(object, thread->process, wait->address);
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

static void add_hold(struct waited_object *object, struct hold hold)
{
	if (!object->holds)
		object->holds = g_hash_table_new_full(hold_hash, hold_equal, g_free, NULL);

	struct hold *sum = g_hash_table_lookup(object->holds, &hold);

	if (sum)
		sum_add(&sum->ns, hold.ns);
	else
		g_hash_table_add(object->holds, g_memdup2(&hold, sizeof(hold)));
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
	/* A wait that --since or --until has cut keeps the holds of its whole length. */
	for (guint i = 0; wait->holds && !wait->ongoing && i < wait->holds->len; i++) {
		struct hold hold = g_array_index(wait->holds, struct hold, i);

		hold.ns = MIN(hold.ns, ns);
		add_hold(object, hold);
	}
	if (object->count == 1 || ns > object->max_ns) {
		g_clear_pointer(&object->longest.holds, g_array_unref);
		object->max_ns = ns;
		object->process = thread->process;
		object->longest = *wait;
		object->longest.holds = wait->holds ? g_array_ref(wait->holds) : NULL;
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

struct waits *waits_create(bool by_site)
{
	static const struct sink_ops ops = { .leave = on_leave, .point = on_point };
	struct waits *waits = g_new0(struct waits, 1);

	waits->sink.ops = &ops;
	blocked_init(&waits->blocked);
	waits->objects = g_ptr_array_new_with_free_func(object_destroy);
	waits->by_site = by_site;
	waits->index = by_site ? g_hash_table_new(site_hash, site_equal)
			       : g_hash_table_new(object_hash, object_equal);
	waits->sites = g_hash_table_new(NULL, NULL);
	return waits;
}

void waits_destroy(struct waits *waits)
{
	if (!waits)
		return;
	blocked_deinit(&waits->blocked);
	g_hash_table_unref(waits->index);
	g_hash_table_unref(waits->sites);
	g_ptr_array_unref(waits->objects);
	g_free(waits);
}

int64_t waits_time_so_far(const struct blocked_thread *entry, const struct model *model)
{
	const struct thread *thread = entry->thread;

	return time_between(entry->wait.start_ns,
			    thread->ended ? MIN(thread->end_ns, model->end_ns) : model->end_ns);
}

static bool is_lock(const char *kind)
{
	return strcmp(kind, "mutex") == 0 || strcmp(kind, "rwlock") == 0;
}

static int by_total(const void *left, const void *right)
{
	const struct waited_object *a = *(void *const *) left, *b = *(void *const *) right;

	return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

/* A wait for a lock is always time lost. The others are as often a thread with nothing to do. */
static int by_rank(const void *left, const void *right)
{
	const struct waited_object *a = *(void *const *) left, *b = *(void *const *) right;

	if (is_lock(a->kind) != is_lock(b->kind))
		return is_lock(a->kind) ? -1 : 1;
	return by_total(left, right);
}

static void count_ongoing(struct waits *waits, const struct blocked_thread *entry,
			  const struct model *model)
{
	struct wait_event wait = entry->wait;
	g_autoptr(GArray) holds = NULL;

	for (guint i = 0; is_lock(wait.kind) && i < entry->holders->len; i++)
		holds_add(&holds, (struct hold){ entry->holders->pdata[i], TIME_UNKNOWN, NULL });
	wait_set_holds(&wait, holds);
	count_wait(waits, entry->thread, &wait, waits_time_so_far(entry, model));
}

void waits_finish(struct waits *waits, const struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++) {
		const struct blocked_thread *entry =
			g_hash_table_lookup(waits->blocked.threads, model->threads->pdata[i]);

		if (entry)
			count_ongoing(waits, entry, model);
	}
	g_ptr_array_sort(waits->objects, by_rank);
	for (guint i = 0; i < waits->objects->len; i++)
		waits->lock_count +=
			is_lock(((struct waited_object *) waits->objects->pdata[i])->kind);
}

GPtrArray *waits_by_total(const struct waits *waits)
{
	GPtrArray *objects = g_ptr_array_new();

	g_ptr_array_extend(objects, waits->objects, NULL, NULL);
	g_ptr_array_sort(objects, by_total);
	return objects;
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

/* Equal times are put in an order that does not depend on the hash table's. */
static int by_held(const void *left, const void *right)
{
	const struct hold *a = left, *b = right;
	uint32_t first = a->thread ? a->thread->id : 0, second = b->thread ? b->thread->id : 0;

	if (a->ns != b->ns)
		return a->ns < b->ns ? 1 : -1;
	return (first > second) - (first < second);
}

GArray *waits_holders(const struct waited_object *object)
{
	GArray *holds = g_array_new(FALSE, FALSE, sizeof(struct hold));
	GHashTableIter iterator;
	void *hold;

	if (!object->holds)
		return holds;
	g_hash_table_iter_init(&iterator, object->holds);
	while (g_hash_table_iter_next(&iterator, &hold, NULL))
		g_array_append_vals(holds, hold, 1);
	g_array_sort(holds, by_held);
	return holds;
}

static int by_caused(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

GArray *waits_culprits(const struct waited_object *object)
{
	GArray *culprits = g_array_new(FALSE, FALSE, sizeof(struct culprit));
	g_autoptr(GArray) holds = waits_holders(object);
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < holds->len; i++) {
		const struct hold *hold = &g_array_index(holds, struct hold, i);
		const struct function *site = hold->stack ? call_site(hold->stack) : NULL;
		guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, site));

		if (!place) {
			g_array_append_vals(culprits, &(struct culprit){ .largest = *hold }, 1);
			place = culprits->len;
			g_hash_table_insert(places, (void *) site, GUINT_TO_POINTER(place));
		}

		struct culprit *culprit = &g_array_index(culprits, struct culprit, place - 1);

		sum_add(&culprit->total_ns, hold->ns);
		if (hold->thread == culprit->largest.thread)
			sum_add(&culprit->thread_ns, hold->ns);
		culprit->threads += g_hash_table_add(
			seen, g_strdup_printf("%u %p", place, (void *) hold->thread));
	}
	g_array_sort(culprits, by_caused);
	return culprits;
}
