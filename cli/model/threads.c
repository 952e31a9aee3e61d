/* SPDX-License-Identifier: MIT */
/* Hosts, processes and threads: who is who, when the kernel hands out the same numbers again. */
#include "cli/model/internal.h"

static void *id_key(int64_t id)
{
	return GSIZE_TO_POINTER(id);
}

struct host *model_host(struct model *model, const char *name, const char *clock_uuid)
{
	name = model_intern(model, name);
	clock_uuid = model_intern(model, clock_uuid);
	for (guint i = 0; i < model->hosts->len; i++) {
		struct host *host = model->hosts->pdata[i];

		if (host->clock_uuid == clock_uuid && (clock_uuid || host->name == name))
			return host;
	}

	struct host *host = g_new0(struct host, 1);

	host->id = model->hosts->len;
	host->name = name;
	host->clock_uuid = clock_uuid;
	host->threads = g_hash_table_new(NULL, NULL);
	host->processes = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(model->hosts, host);
	return host;
}

static struct process *add_process(struct model *model, struct host *host, int64_t pid)
{
	struct process *process = g_new0(struct process, 1);

	process->id = model->processes->len;
	process->host = host;
	process->pid = pid;
	process->ppid = ID_UNKNOWN;
	process->end_ns = TIME_UNKNOWN;
	process->exit_code = -1;
	process->space = address_space_create();
	g_ptr_array_add(model->processes, process);
	g_hash_table_insert(host->processes, id_key(pid), process);
	return process;
}

struct process *model_process(struct model *model, struct host *host, int64_t pid)
{
	struct process *process = g_hash_table_lookup(host->processes, id_key(pid));

	return process ? process : add_process(model, host, pid);
}

struct process *model_process_born(struct model *model, struct host *host, int64_t pid)
{
	struct process *process = model_process(model, host, pid);

	return process->end_ns == TIME_UNKNOWN ? process : add_process(model, host, pid);
}

void model_process_end(struct model *model, struct process *process, int64_t time_ns)
{
	if (process->end_ns != TIME_UNKNOWN)
		return;
	process->end_ns = time_ns;
	model_note_time(model, time_ns);
	calls_close_all(model, process->space->stacks, time_ns);
	for (guint i = 0; i < process->space->stacks->len; i++) {
		const struct call_stack *stack = process->space->stacks->pdata[i];

		if (stack->number == 0)
			model_thread_end(model, stack->thread, time_ns);
	}
}

struct thread *model_find_thread(struct host *host, int64_t tid)
{
	return g_hash_table_lookup(host->threads, id_key(tid));
}

struct thread *model_thread_add(struct model *model, struct process *process, int64_t tid,
				int64_t time_ns)
{
	struct thread *thread = g_new0(struct thread, 1);

	g_ptr_array_add(model->threads, thread);
	thread->id = model->threads->len;
	thread->process = process;
	thread->tid = tid;
	thread->ptid = ID_UNKNOWN;
	thread->start_ns = TIME_UNKNOWN;
	thread->end_ns = TIME_UNKNOWN;
	thread->first_ns = time_ns;
	thread->due_ns = INT64_MAX;
	thread->stack = &thread->own_stack;
	thread->own_stack.thread = thread;
	thread->own_stack.id = model->stacks->len;
	g_ptr_array_add(model->stacks, &thread->own_stack);
	g_ptr_array_add(process->space->stacks, &thread->own_stack);
	model_note_time(model, time_ns);
	if (model->sink->ops->thread_seen)
		model->sink->ops->thread_seen(model->sink, thread);
	return thread;
}

static struct thread *add_latest_thread(struct model *model, struct process *process, int64_t tid,
					int64_t time_ns)
{
	struct thread *thread = model_thread_add(model, process, tid, time_ns);

	g_hash_table_insert(process->host->threads, id_key(tid), thread);
	return thread;
}

struct thread *model_thread(struct model *model, struct host *host, int64_t pid, int64_t tid,
			    int64_t time_ns)
{
	struct thread *thread = model_find_thread(host, tid);

	if (thread && (pid == ID_UNKNOWN || pid == thread->process->pid))
		return thread;
	if (thread && thread->process->pid == ID_UNKNOWN) {
		g_ptr_array_remove_fast(thread->process->space->stacks, &thread->own_stack);
		thread->process = model_process(model, host, pid);
		g_ptr_array_add(thread->process->space->stacks, &thread->own_stack);
		return thread;
	}
	return add_latest_thread(model, model_process(model, host, pid), tid, time_ns);
}

struct thread *model_thread_born(struct model *model, struct host *host, int64_t pid, int64_t tid,
				 int64_t time_ns)
{
	struct thread *thread = model_find_thread(host, tid);

	if (thread && !thread->ended)
		return model_thread(model, host, pid, tid, time_ns);
	return add_latest_thread(model, model_process_born(model, host, pid), tid, time_ns);
}

void model_thread_rename(struct model *model, struct thread *thread, const char *name)
{
	if (g_strcmp0(thread->name, name) != 0)
		thread->name = model_intern(model, name);
}

bool model_thread_set_parent(struct thread *thread, struct thread *parent)
{
	/* Only a thread that is a parent already can be among the ancestors of another. */
	const struct thread *above = parent;

	while (thread->has_children && above != thread && above->parent)
		above = above->parent;
	if (above == thread)
		return false;
	parent->has_children = true;
	thread->parent = parent;
	thread->ptid = parent->tid;
	return true;
}

void model_thread_end(struct model *model, struct thread *thread, int64_t time_ns)
{
	if (thread->ended)
		return;
	points_release(model, thread, time_ns);
	if (thread->stack != &thread->own_stack) {
		model_unwind(model, thread, 0, time_ns, CALL_UNWOUND);
		model_switch_stack(model, thread, &thread->own_stack, time_ns);
	}
	model_unwind(model, thread, 0, time_ns, CALL_UNWOUND);
	g_clear_pointer(&thread->own_stack.frames, g_free);
	thread->own_stack.capacity = 0;
	thread->ended = true;
	thread->batched = false;
	thread->end_ns = time_ns < 0 ? time_ns : MAX(time_ns, thread->now_ns);
	model_note_time(model, time_ns);
	points_release(model, thread, INT64_MAX);
	if (model->sink->ops->thread_ended)
		model->sink->ops->thread_ended(model->sink, thread);
}
