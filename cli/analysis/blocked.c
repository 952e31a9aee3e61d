/* SPDX-License-Identifier: MIT */
/* Keeps each thread's wait in progress, and looks for cycles among their holders. */
#include "cli/analysis/blocked.h"

#include <string.h>

static void blocked_thread_destroy(void *data)
{
	struct blocked_thread *entry = data;

	g_ptr_array_unref(entry->holders);
	g_free(entry);
}

void blocked_init(struct blocked *blocked)
{
	blocked->until_ns = INT64_MAX;
	blocked->threads = g_hash_table_new_full(NULL, NULL, NULL, blocked_thread_destroy);
}

void blocked_deinit(struct blocked *blocked)
{
	g_clear_pointer(&blocked->threads, g_hash_table_unref);
}

static struct blocked_thread *begin(struct blocked *blocked, const struct thread *thread,
				    const struct point *point)
{
	struct blocked_thread *entry = g_new(struct blocked_thread, 1);

	*entry = (struct blocked_thread){ thread, point->wait, g_ptr_array_new(), point->time_ns };
	entry->wait.ongoing = true;
	entry->wait.timed_out = false;
	entry->wait.by = NULL;
	entry->wait.by_ns = TIME_UNKNOWN;
	entry->wait.by_stack = NULL;
	entry->wait.holds = NULL;
	entry->wait.longest_hold = (struct hold){ 0 };
	g_hash_table_insert(blocked->threads, (void *) thread, entry);
	return entry;
}

bool blocked_take_wait(struct blocked *blocked, const struct thread *thread,
		       const struct point *point)
{
	const struct wait_event *wait = &point->wait;
	struct blocked_thread *entry = g_hash_table_lookup(blocked->threads, thread);

	if (!wait->ongoing && point->time_ns < blocked->until_ns) {
		g_hash_table_remove(blocked->threads, thread);
		return false;
	}

	bool same = entry && entry->wait.start_ns == wait->start_ns;
	bool again = same && entry->seen_ns == point->time_ns;

	if (!same || (wait->ongoing && !again))
		entry = begin(blocked, thread, point);
	/* Reports from after the range all come at its end; of those, the first is the nearest. */
	if (wait->ongoing && wait->by && (!again || strcmp(wait->kind, "rwlock") == 0) &&
	    !g_ptr_array_find(entry->holders, wait->by, NULL))
		g_ptr_array_add(entry->holders, wait->by);
	return true;
}

void blocked_take_leave(struct blocked *blocked, const struct thread *thread,
			const struct frame *frame, enum call_end how)
{
	if (G_LIKELY(g_hash_table_size(blocked->threads) == 0) || how != CALL_RETURNED)
		return;

	const struct blocked_thread *entry = g_hash_table_lookup(blocked->threads, thread);

	/* A later frame may be a signal handler's. */
	if (entry && (frame->inherited || frame->start_ns <= entry->wait.start_ns))
		g_hash_table_remove(blocked->threads, thread);
}

const struct blocked_thread *blocked_find(const struct blocked *blocked,
					  const struct thread *thread)
{
	int64_t process_end_ns = thread->process->end_ns;

	if (thread->ended && thread->end_ns <= blocked->until_ns &&
	    (process_end_ns == TIME_UNKNOWN || thread->end_ns < process_end_ns))
		return NULL;
	return g_hash_table_lookup(blocked->threads, thread);
}

/* A depth-first search with its own stack, since a chain may be as long as there are threads. */
struct search {
	const struct blocked *blocked;
	GPtrArray *path; /* of struct blocked_thread */
	struct visit {
		bool seen, on_path;
		guint position, next_holder;
	} * visits; /* by thread id */
	GPtrArray *cycles;
};

static void descend(struct search *search, const struct blocked_thread *entry)
{
	search->visits[entry->thread->id] = (struct visit){ true, true, search->path->len, 0 };
	g_ptr_array_add(search->path, (void *) entry);
}

static void add_cycle(struct search *search, guint from)
{
	GPtrArray *cycle = g_ptr_array_new();

	for (guint i = from; i < search->path->len; i++)
		g_ptr_array_add(cycle, search->path->pdata[i]);
	g_ptr_array_add(search->cycles, cycle);
}

static void step(struct search *search)
{
	const struct blocked_thread *entry = search->path->pdata[search->path->len - 1];
	struct visit *visit = &search->visits[entry->thread->id];

	if (visit->next_holder == entry->holders->len) {
		visit->on_path = false;
		g_ptr_array_set_size(search->path, (int) search->path->len - 1);
		return;
	}

	const struct thread *holder = entry->holders->pdata[visit->next_holder++];
	const struct blocked_thread *next = blocked_find(search->blocked, holder);

	if (next && search->visits[holder->id].on_path)
		add_cycle(search, search->visits[holder->id].position);
	else if (next && !search->visits[holder->id].seen)
		descend(search, next);
}

GPtrArray *blocked_deadlocks(const struct blocked *blocked, const struct model *model)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	g_autofree struct visit *visits = g_new0(struct visit, model->threads->len + 1);
	struct search search = { blocked, path, visits,
				 g_ptr_array_new_with_free_func(
					 (GDestroyNotify) g_ptr_array_unref) };

	for (guint i = 0; i < model->threads->len; i++) {
		const struct blocked_thread *entry =
			blocked_find(blocked, model->threads->pdata[i]);

		if (entry && !visits[entry->thread->id].seen)
			descend(&search, entry);
		while (path->len > 0)
			step(&search);
	}
	return search.cycles;
}
