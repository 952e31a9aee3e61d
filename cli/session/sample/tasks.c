/* SPDX-License-Identifier: MIT */
/* Keeps what a sample needs to be unwound: which threads there are, and what they have mapped. */
#include "cli/session/sample/tasks.h"

#include "cli/os/deadline.h"
#include "cli/os/process.h"
#include "cli/session/sample/unwind.h"

/* How much of a stopped thread's stack is read at a time. */
#define WINDOW_SIZE (16 << 10)

struct task_group {
	struct code_space space;
	unsigned int threads;
	uint64_t losses; /* tasks->losses when its mappings were last known to be whole */
};

struct task {
	struct task_group *group;
	pid_t tid, ppid, ptid;
	char name[16];
	GHashTable *sources; /* CPU -> the event whose samples count there; or NULL */
};

struct tasks {
	GQueue *entries;
	struct code_store *store;
	guint modules_told;
	GHashTable *threads, *groups; /* by tid and by pid */
	GArray *frames;
	uint64_t losses, periods;
	bool adopted;
};

struct mmap2_body {
	int32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

static void group_destroy(void *data)
{
	code_space_deinit(&((struct task_group *) data)->space);
	g_free(data);
}

static void task_destroy(void *data)
{
	g_clear_pointer(&((struct task *) data)->sources, g_hash_table_unref);
	g_free(data);
}

struct tasks *tasks_create(GQueue *entries)
{
	struct tasks *tasks = g_new0(struct tasks, 1);

	tasks->entries = entries;
	tasks->store = code_store_create();
	tasks->threads = g_hash_table_new_full(NULL, NULL, NULL, task_destroy);
	tasks->groups = g_hash_table_new_full(NULL, NULL, NULL, group_destroy);
	tasks->frames = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	return tasks;
}

void tasks_destroy(struct tasks *tasks)
{
	g_array_unref(tasks->frames);
	g_hash_table_unref(tasks->threads);
	g_hash_table_unref(tasks->groups);
	code_store_destroy(tasks->store);
	g_free(tasks);
}

static struct task *find_task(const struct tasks *tasks, pid_t tid)
{
	return g_hash_table_lookup(tasks->threads, GINT_TO_POINTER(tid));
}

static void remove_task(struct tasks *tasks, struct task *task)
{
	if (--task->group->threads == 0)
		g_hash_table_remove(tasks->groups, GINT_TO_POINTER(task->group->space.pid));
	g_hash_table_remove(tasks->threads, GINT_TO_POINTER(task->tid));
}

/* A new process gets the mappings of CREATOR, or with NULL those that /proc shows. */
static struct task *add_task(struct tasks *tasks, pid_t pid, pid_t tid, const struct task *creator)
{
	struct task *task = find_task(tasks, tid);

	if (task)
		remove_task(tasks, task);
	task = g_new0(struct task, 1);
	task->tid = tid;
	task->group = g_hash_table_lookup(tasks->groups, GINT_TO_POINTER(pid));
	if (!task->group) {
		task->group = g_new0(struct task_group, 1);
		task->group->losses = creator ? creator->group->losses : tasks->losses;
		code_space_init(&task->group->space, tasks->store, pid,
				creator ? &creator->group->space : NULL);
		if (!creator)
			code_space_load(&task->group->space);
		g_hash_table_insert(tasks->groups, GINT_TO_POINTER(pid), task->group);
	}
	task->group->threads++;
	g_hash_table_insert(tasks->threads, GINT_TO_POINTER(tid), task);
	return task;
}

static void describe(struct tasks *tasks, const struct task *task, enum sample_event_id kind,
		     uint64_t time_ns)
{
	const struct code_space *space = &task->group->space;
	union sample_fields fields = { .thread = { space->pid, task->tid, task->ppid, task->ptid,
						   task->name,
						   code_file_id(tasks->store, space->program) } };

	entries_add_modules(tasks->entries, tasks->store, time_ns, &tasks->modules_told);
	entries_add(tasks->entries, kind, time_ns, &fields);
}

/* One that is not known was there before the recording, or its birth was lost. */
static struct task *task_of(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	struct task *task = find_task(tasks, tid);
	struct process_status status;

	if (task && task->group->space.pid == pid)
		return task;
	task = add_task(tasks, pid, tid, NULL);
	if (thread_status_read(pid, tid, &status)) {
		g_strlcpy(task->name, status.name, sizeof(task->name));
		task->ppid = tid == pid ? status.parent : 0;
	}
	describe(tasks, task, SAMPLE_EVENT_thread, time_ns);
	return task;
}

void tasks_adopt(struct tasks *tasks, pid_t pid, pid_t tid, uint64_t time_ns)
{
	tasks->adopted = true;
	task_of(tasks, pid, tid, time_ns);
}

static void on_fork(struct tasks *tasks, const struct perf_record *record)
{
	const struct perf_task *birth = record->body;
	const struct task *creator = task_of(tasks, birth->ppid, birth->ptid, record->time_ns);
	struct task *task = find_task(tasks, birth->tid);

	/* The creator is watched twice. */
	if (task && task->group->space.pid == birth->pid && task->ptid == birth->ptid)
		return;
	task = add_task(tasks, birth->pid, birth->tid, creator);
	task->ppid = birth->ppid;
	task->ptid = birth->ptid;
	memcpy(task->name, creator->name, sizeof(task->name));
	describe(tasks, task, SAMPLE_EVENT_fork, record->time_ns);
}

static void on_exit_record(struct tasks *tasks, const struct perf_record *record)
{
	const struct perf_task *end = record->body;
	struct task *task = find_task(tasks, end->tid);

	if (!task)
		return;
	entries_add(tasks->entries, SAMPLE_EVENT_exit, record->time_ns,
		    &(union sample_fields){ .exit = { end->pid, end->tid } });
	remove_task(tasks, task);
}

static void on_name(struct tasks *tasks, const struct perf_record *record)
{
	const struct perf_name *name = record->body;
	struct task *task = task_of(tasks, name->pid, name->tid, record->time_ns);

	g_strlcpy(task->name, name->text, sizeof(task->name));
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		code_space_deinit(&task->group->space);
		code_space_init(&task->group->space, tasks->store, name->pid, NULL);
	}
	describe(tasks, task, SAMPLE_EVENT_thread, record->time_ns);
}

static void on_mapping(struct tasks *tasks, const struct perf_record *record)
{
	const struct mmap2_body *body = record->body;
	struct task *task = task_of(tasks, body->pid, body->tid, record->time_ns);
	struct code_space *space = &task->group->space;
	const struct code_file *program = space->program;

	code_space_map(space, &(struct mapped_range){ body->start, body->size, body->offset,
						      body->inode, body->path });
	if (space->program != program)
		describe(tasks, task, SAMPLE_EVENT_thread, record->time_ns);
}

/* A thread that was born while we attached may have an event of its own and an inherited one. */
static bool is_repeated(struct task *task, const struct perf_record *record)
{
	void *cpu = GUINT_TO_POINTER(record->cpu), *source = GSIZE_TO_POINTER(record->source);

	if (!task->sources)
		task->sources = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(task->sources, cpu))
		g_hash_table_insert(task->sources, cpu, source);
	return g_hash_table_lookup(task->sources, cpu) != source;
}

/* The body holds the ABI, the registers, the room for the stack, the stack, and its size. */
static bool unwind_sample(struct tasks *tasks, struct code_space *space, const uint64_t *words)
{
	struct stack_memory memory = { 0 };
	struct registers registers;

	g_array_set_size(tasks->frames, 0);
	if (words[0] == PERF_SAMPLE_REGS_ABI_NONE)
		return false;
	registers_from_perf(&registers, words + 1);

	const uint64_t *stack = words + 1 + REGISTER_COUNT;

	memory.start = registers.values[REGISTER_SP];
	memory.bytes = (char *) (stack + 1);
	/* Of a 32-bit process, only the innermost function is told. */
	if (stack[0] > 0 && words[0] == PERF_SAMPLE_REGS_ABI_64)
		memory.size = stack[1 + stack[0] / sizeof(*stack)];
	return unwind(space, registers, &memory, tasks->frames);
}

static void add_stack(struct tasks *tasks, enum sample_event_id kind, const struct task *task,
		      uint8_t flags, uint64_t time_ns)
{
	struct sample_sample_fields fields = { .pid = task->group->space.pid,
					       .tid = task->tid,
					       .flags = flags };

	entries_add_modules(tasks->entries, tasks->store, time_ns, &tasks->modules_told);
	entries_add_stack(tasks->entries, kind, time_ns, &fields, tasks->frames);
}

static void on_sample(struct tasks *tasks, const struct perf_record *record)
{
	/* A thread in the last steps of its exit has no ids. */
	if (record->tid <= 0 || record->pid <= 0)
		return;

	struct task *task = task_of(tasks, record->pid, record->tid, record->time_ns);
	struct task_group *group = task->group;
	bool in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;

	if (tasks->adopted && is_repeated(task, record))
		return;
	/* The records that were lost may have told of mappings. */
	if (group->losses != tasks->losses)
		code_space_load(&group->space);
	group->losses = tasks->losses;

	bool rooted = unwind_sample(tasks, &group->space, record->body);

	add_stack(tasks, SAMPLE_EVENT_sample, task,
		  (rooted ? SAMPLE_ROOTED : 0) | (in_kernel ? SAMPLE_IN_KERNEL : 0),
		  record->time_ns);
}

static void add_loss(struct tasks *tasks, uint64_t count, uint64_t time_ns)
{
	entries_add(tasks->entries, SAMPLE_EVENT_lost, time_ns,
		    &(union sample_fields){ .lost = { count } });
}

void tasks_take(const struct perf_record *record, void *data)
{
	struct tasks *tasks = data;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		tasks->periods++;
		on_sample(tasks, record);
		break;
	case PERF_RECORD_MMAP2:
		on_mapping(tasks, record);
		break;
	case PERF_RECORD_FORK:
		on_fork(tasks, record);
		break;
	case PERF_RECORD_EXIT:
		on_exit_record(tasks, record);
		break;
	case PERF_RECORD_COMM:
		on_name(tasks, record);
		break;
	case PERF_RECORD_LOST:
		tasks->losses++;
		tasks->periods += record->lost;
		add_loss(tasks, record->lost, record->time_ns);
		break;
	/* The kernel takes no more until its next tick, and does not count them. */
	case PERF_RECORD_THROTTLE:
		add_loss(tasks, 1, record->time_ns);
		break;
	default:
		break;
	}
}

uint64_t tasks_periods(const struct tasks *tasks)
{
	return tasks->periods;
}

void tasks_take_stopped(struct tasks *tasks, pid_t pid, pid_t tid,
			const struct registers *registers)
{
	uint64_t now_ns = monotonic_ns();
	struct task *task = task_of(tasks, pid, tid, now_ns);
	char window[WINDOW_SIZE];
	struct stack_memory memory = { .bytes = window, .capacity = sizeof(window), .pid = tid };

	g_array_set_size(tasks->frames, 0);

	bool rooted = registers && unwind(&task->group->space, *registers, &memory, tasks->frames);

	add_stack(tasks, SAMPLE_EVENT_stack, task, rooted ? SAMPLE_ROOTED : 0, now_ns);
}
