/* SPDX-License-Identifier: MIT */
/* A trace needs numbers for threads and processes, where a log may have words. */
#include "cli/read/import/stages.h"

/*
 * Numbers for the tids and pids that are words: those above the highest in the log, and after
 * INT32_MAX the unused ones below it.
 */
struct number_pool {
	GHashTable *used;
	int64_t next;
};

static void reserve(struct number_pool *numbers, const struct word *word)
{
	if (!word || word->number == ID_UNKNOWN)
		return;
	g_hash_table_add(numbers->used, GSIZE_TO_POINTER(word->number));
	numbers->next = MAX(numbers->next, word->number + 1);
}

static int64_t fresh_number(struct number_pool *numbers)
{
	while (numbers->next > INT32_MAX ||
	       g_hash_table_contains(numbers->used, GSIZE_TO_POINTER(numbers->next)))
		numbers->next = numbers->next > INT32_MAX ? 1 : numbers->next + 1;
	return numbers->next++;
}

struct log_thread *identities_find(struct call_log *log, const struct log_thread *from,
				   struct word *word)
{
	struct log_thread *thread = log_find_thread(log, from->pid, word);

	return thread ? thread : word->thread ? word->thread : word->named;
}

/* Makes sure that the log has the thread which a row refers to, even if it has no rows itself. */
static struct log_thread *require(struct call_log *log, const struct log_thread *from,
				  struct word *word)
{
	struct log_thread *thread = identities_find(log, from, word);

	return thread ? thread : log_thread(log, from->pid, word);
}

static void find_relatives(struct call_log *log)
{
	for (guint i = 1; i < log->words->len; i++) {
		struct word *word = log->words->pdata[i];

		if (word->first_sender)
			require(log, word->first_sender, word);
	}
	for (guint i = 0; i < log->threads->len; i++) {
		struct log_thread *thread = log->threads->pdata[i];

		/* A creator of 0, or the thread itself, is how many logs say that there is none. */
		if (!thread->ptid || (thread->ptid->number == 0 && !thread->ptid->thread))
			continue;
		thread->parent = require(log, thread, thread->ptid);
		if (thread->parent == thread)
			thread->parent = NULL;
	}
}

static bool break_cycles(struct call_log *log)
{
	/* For each thread, one more than the index of the walk that reached it first. */
	g_autofree guint *walks = g_new0(guint, log->threads->len);

	for (guint i = 0; i < log->threads->len; i++) {
		struct log_thread *thread = log->threads->pdata[i];

		for (; thread && !walks[thread->index]; thread = thread->parent)
			walks[thread->index] = i + 1;
		if (!thread || walks[thread->index] != i + 1)
			continue;

		struct log_record at = { .line = thread->ptid_line };

		if (!log_fault(log, &at, "forget its creator",
			       "thread %s is among its own creators",
			       excerpt(thread->tid->text).text))
			return false;
		thread->parent = NULL;
	}
	return true;
}

static void number_threads(struct call_log *log)
{
	g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
	struct number_pool numbers = { used, 1 };

	for (guint i = 0; i < log->threads->len; i++) {
		const struct log_thread *thread = log->threads->pdata[i];

		reserve(&numbers, thread->tid);
		reserve(&numbers, thread->pid);
	}
	for (guint i = 0; i < log->threads->len; i++) {
		struct log_thread *thread = log->threads->pdata[i];
		struct word *ids[] = { thread->pid, thread->tid };

		for (size_t j = 0; j < G_N_ELEMENTS(ids); j++)
			if (ids[j] && ids[j]->number == ID_UNKNOWN && !ids[j]->stand_in)
				ids[j]->stand_in = fresh_number(&numbers);
	}
}

bool identities_resolve(struct call_log *log)
{
	find_relatives(log);
	if (log->error || !break_cycles(log))
		return false;
	number_threads(log);
	log->summary.threads = log->threads->len;
	return true;
}
