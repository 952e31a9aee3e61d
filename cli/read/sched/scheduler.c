/* SPDX-License-Identifier: MIT */
/* Births, ends and CPU states of threads, for the decoders of kernel and perf events. */
#include "cli/read/sched/scheduler.h"

/* The states in which a task sleeps or is dead. Higher bits mark pre-emption, by kernel version. */
#define NOT_RUNNABLE_MASK 0xff

/* As the kernel cuts it. */
#define PLANNER_NAME "threadline-plan"

void *scheduler_create(struct model *model)
{
	struct scheduler *self = g_new0(struct scheduler, 1);

	self->model = model;
	self->tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
	return self;
}

void scheduler_destroy(void *state)
{
	struct scheduler *self = state;

	g_array_unref(self->tasks);
	g_free(self);
}

struct task *scheduler_task(struct scheduler *self, const struct thread *thread)
{
	static const struct task unseen = { .state = CPU_UNKNOWN,
					    .cpu = ID_UNKNOWN,
					    .exit_ns = TIME_UNKNOWN };

	while (self->tasks->len <= thread->id)
		g_array_append_val(self->tasks, unseen);
	return &g_array_index(self->tasks, struct task, thread->id);
}

struct thread *scheduler_thread(struct scheduler *self, const struct event *event, int64_t pid,
				int64_t tid, const char *name)
{
	if (tid <= 0)
		return NULL;

	struct thread *thread =
		model_thread(self->model, event->trace->host, pid, tid, event->time_ns);

	if (!name[0] || g_strcmp0(name, thread->name) == 0)
		return thread;
	model_thread_rename(self->model, thread, name);
	/* lttng-ust gives its listener threads names that end in "-ust". */
	thread->helper |= g_str_has_suffix(name, "-ust") && thread->process->pid != ID_UNKNOWN &&
			  thread->process->pid != tid;
	/* The library starts its planner through a child that does nothing else. */
	if (strcmp(name, PLANNER_NAME) == 0 && thread->parent && thread->parent->parent)
		thread->helper = thread->parent->helper = true;
	return thread;
}

/*
 * The thread for a fork record, if the model has it already. libthreadline.so takes a thread's
 * start time before it creates the thread, so its event may come before the kernel's.
 */
static struct thread *announced_child(struct scheduler *self, const struct event *event,
				      int64_t pid, int64_t tid)
{
	struct thread *thread = model_find_thread(event->trace->host, tid);

	if (!thread || thread->process->pid != pid ||
	    (thread->ended && thread->end_ns < event->time_ns))
		return NULL;

	const struct task *task = scheduler_task(self, thread);

	return task->cpu == ID_UNKNOWN && task->exit_ns == TIME_UNKNOWN ? thread : NULL;
}

/* A fork gives out TID anew, so a thread that the model has under that tid has ended. */
static void end_predecessor(struct scheduler *self, const struct event *event, int64_t tid)
{
	struct thread *thread = model_find_thread(event->trace->host, tid);

	if (!thread)
		return;

	int64_t exit_ns = scheduler_task(self, thread)->exit_ns;
	int64_t end_ns = exit_ns != TIME_UNKNOWN ? exit_ns : thread->now_ns;

	model_thread_end(self->model, thread, end_ns);
	if (thread->process->pid == tid)
		model_process_end(self->model, thread->process, end_ns);
}

struct thread *scheduler_fork(struct scheduler *self, const struct event *event,
			      struct thread *creator, int64_t pid, int64_t tid)
{
	if (tid <= 0)
		return NULL;

	struct thread *child = announced_child(self, event, pid, tid);

	if (child) {
		if (creator && !child->parent)
			model_thread_set_parent(child, creator);
		return child;
	}
	end_predecessor(self, event, tid);
	child = model_thread_born(self->model, event->trace->host, pid, tid, event->time_ns);
	child->start_ns = event->time_ns;
	if (!creator)
		return child;
	model_thread_set_parent(child, creator);
	model_thread_rename(self->model, child, creator->name);
	if (pid == tid) {
		child->process->ppid = creator->process->pid;
		child->process->executable = creator->process->executable;
		model_inherit_mappings(child->process, creator->process);
	}
	return child;
}

void scheduler_exit(struct scheduler *self, struct thread *thread, int64_t time_ns)
{
	scheduler_task(self, thread)->exit_ns = time_ns;
	/*
	 * A thread that has calls is left for libthreadline.so's events to end: they may still
	 * bring its last batch, or the signal that killed it.
	 */
	if (!thread->batched && thread->stack->depth == 0)
		model_thread_end(self->model, thread, time_ns);
}

void scheduler_set_state(struct scheduler *self, struct thread *thread, int64_t time_ns,
			 enum cpu_state state, int cpu)
{
	struct task *task = scheduler_task(self, thread);

	if (task->state == state && (state != CPU_RUNNING || task->cpu == cpu))
		return;
	task->state = state;
	task->cpu = cpu;
	model_point(self->model, thread,
		    &(struct point){
			    .kind = POINT_SCHED, .time_ns = time_ns, .sched = { state, cpu } });
}

static void switch_out(struct scheduler *self, const struct event *event, struct thread *thread,
		       uint64_t kernel_state)
{
	struct task *task = scheduler_task(self, thread);
	enum cpu_state state = CPU_PREEMPTED;

	if (kernel_state & NOT_RUNNABLE_MASK)
		state = task->exit_ns == TIME_UNKNOWN ? CPU_BLOCKED : CPU_UNKNOWN;
	task->interrupt_depth = 0;
	scheduler_set_state(self, thread, event->time_ns, state, event->cpu);
}

void scheduler_switch(struct scheduler *self, const struct event *event, struct thread *prev,
		      uint64_t prev_state, struct thread *next)
{
	if (prev)
		switch_out(self, event, prev, prev_state);
	if (next)
		scheduler_set_state(self, next, event->time_ns, CPU_RUNNING, event->cpu);
	trace_set_running(event->trace, event->cpu, next);
}

void scheduler_wake(struct scheduler *self, const struct event *event, struct thread *waker,
		    struct thread *thread, int cpu)
{
	if (waker && waker != thread)
		model_point(self->model, waker,
			    &(struct point){ .kind = POINT_LINK,
					     .time_ns = event->time_ns,
					     .link = { LINK_WAKEUP, thread, TIME_UNKNOWN,
						       event->cpu, cpu, NULL } });
	if (scheduler_task(self, thread)->state != CPU_RUNNING)
		scheduler_set_state(self, thread, event->time_ns, CPU_PREEMPTED, cpu);
}

void scheduler_exec(struct scheduler *self, const struct event *event, int64_t tid, int64_t old_tid,
		    const char *path)
{
	struct thread *thread = scheduler_thread(self, event, tid, tid, "");
	struct thread *caller = model_find_thread(event->trace->host, old_tid);

	if (!thread)
		return;
	thread->process->executable = model_intern(self->model, path);
	/* A thread that calls exec takes over the tid of its process's first thread. */
	if (caller && caller != thread) {
		scheduler_set_state(self, caller, event->time_ns, CPU_UNKNOWN, event->cpu);
		scheduler_exit(self, caller, event->time_ns);
		scheduler_task(self, thread)->exit_ns = TIME_UNKNOWN;
		scheduler_set_state(self, thread, event->time_ns, CPU_RUNNING, event->cpu);
	}
	trace_set_running(event->trace, event->cpu, thread);
}

/*
 * Scheduler events of one CPU are lost. Every thread's state becomes unknown, unless it is running
 * on another CPU.
 */
void scheduler_lost(void *state, const struct loss *loss)
{
	struct scheduler *self = state;

	trace_set_running(loss->trace, loss->cpu, NULL);
	for (guint id = 1; id < self->tasks->len; id++) {
		struct thread *thread = self->model->threads->pdata[id - 1];
		struct task *task = scheduler_task(self, thread);

		if (thread->process->host != loss->trace->host ||
		    (task->state == CPU_RUNNING && task->cpu != loss->cpu))
			continue;
		task->interrupt_depth = 0;
		scheduler_set_state(self, thread, loss->from_ns, CPU_UNKNOWN, task->cpu);
	}
}

bool scheduler_finish(void *state, GError **error G_GNUC_UNUSED)
{
	struct scheduler *self = state;

	for (guint id = 1; id < self->tasks->len; id++) {
		int64_t exit_ns = g_array_index(self->tasks, struct task, id).exit_ns;

		if (exit_ns != TIME_UNKNOWN)
			model_thread_end(self->model, self->model->threads->pdata[id - 1], exit_ns);
	}
	return true;
}
