/* SPDX-License-Identifier: MIT */
/* Chooses the pid, tid and name under which each thread is exported. */
#include "cli/write/labels.h"

#include "cli/util/text.h"

/* Far above the 2^22 at which Linux stops, and round, so that a user knows it for made up. */
#define FIRST_SPARE 1000000000
/* The CTF export repeats the name in every event. */
#define MAX_NAME_CHARACTERS 128

int32_t labels_spare_number(struct labels *labels)
{
	return labels->next_spare++;
}

static bool in_range(int64_t number)
{
	/* Viewers take 0 for the idle task. */
	return number > 0 && number < FIRST_SPARE;
}

static int64_t *key_for(enum label_scope scope, const struct host *host, int64_t number)
{
	int64_t key = (scope == LABELS_UNIQUE ? 0 : (int64_t) host->id << 32) | (uint32_t) number;

	return g_memdup2(&key, sizeof(key));
}

static bool lived_apart(const struct thread *a, const struct thread *b)
{
	return (a->ended && a->end_ns <= b->first_ns) || (b->ended && b->end_ns <= a->first_ns);
}

static int32_t choose_tid(struct labels *labels, GHashTable *holders, enum label_scope scope,
			  const struct thread *thread)
{
	g_autofree int64_t *key = key_for(scope, thread->process->host, thread->tid);
	const struct thread *holder = g_hash_table_lookup(holders, key);

	if (!in_range(thread->tid) ||
	    (holder && (scope == LABELS_UNIQUE || !lived_apart(holder, thread))))
		return labels_spare_number(labels);
	g_hash_table_insert(holders, g_steal_pointer(&key), (void *) thread);
	return thread->tid;
}

static int32_t choose_pid(struct labels *labels, GHashTable *taken, enum label_scope scope,
			  const struct process *process)
{
	if (process->pid == ID_UNKNOWN && scope == LABELS_AS_A_KERNEL)
		return 0;
	if (!in_range(process->pid) ||
	    (scope == LABELS_UNIQUE && !g_hash_table_add(taken, GSIZE_TO_POINTER(process->pid))))
		return labels_spare_number(labels);
	return process->pid;
}

static const char *choose_name(struct labels *labels, const struct thread *thread)
{
	g_autofree char *name =
		text_printable(thread->name && thread->name[0] ? thread->name : "thread");

	if (g_utf8_strlen(name, -1) > MAX_NAME_CHARACTERS)
		*g_utf8_offset_to_pointer(name, MAX_NAME_CHARACTERS) = '\0';
	labels->all_ascii &= g_str_is_ascii(name);
	labels->longest_name = MAX(labels->longest_name, strlen(name));
	return g_string_chunk_insert_const(labels->names, name);
}

void labels_init(struct labels *labels, const struct model *model, enum label_scope scope)
{
	g_autoptr(GHashTable) holders =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	g_autofree int32_t *pids = g_new0(int32_t, model->processes->len);

	labels->count = model->threads->len + 1;
	labels->threads = g_new0(struct label, labels->count);
	labels->names = g_string_chunk_new(1 << 12);
	labels->all_ascii = true;
	labels->next_spare = FIRST_SPARE;
	for (guint id = 1; id < labels->count; id++) {
		const struct thread *thread = model->threads->pdata[id - 1];
		int32_t *pid = &pids[thread->process->id];

		if (*pid == 0)
			*pid = choose_pid(labels, taken, scope, thread->process);
		labels->threads[id] =
			(struct label){ *pid, choose_tid(labels, holders, scope, thread),
					choose_name(labels, thread) };
	}
}

void labels_deinit(struct labels *labels)
{
	g_clear_pointer(&labels->names, g_string_chunk_free);
	g_free(labels->threads);
	*labels = (struct labels){ 0 };
}
