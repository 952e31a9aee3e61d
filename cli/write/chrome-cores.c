/* SPDX-License-Identifier: MIT */
/* Follows which thread runs on which CPU, for the Chrome export. */
#include "cli/write/chrome-cores.h"

#include "cli/render/json.h"
#include "cli/write/chrome-lane.h"

#include <inttypes.h>

struct core {
	struct chrome_lane lane;
	const struct thread *running;
};

struct chrome_cores {
	struct chrome_file *file;
	struct labels *labels;
	bool several_hosts;
	int32_t *pids;        /* by host: of the made-up process that holds its CPUs */
	GHashTable *cores;    /* by host and number */
	struct core **places; /* by thread id */
	GStringChunk *texts;
};

struct chrome_cores *chrome_cores_create(struct chrome_file *file, const struct model *model,
					 struct labels *labels)
{
	struct chrome_cores *self = g_new0(struct chrome_cores, 1);

	self->file = file;
	self->labels = labels;
	self->several_hosts = model->hosts->len > 1;
	self->pids = g_new0(int32_t, model->hosts->len);
	self->cores = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	self->places = g_new0(struct core *, labels->count);
	self->texts = g_string_chunk_new(1 << 10);
	return self;
}

void chrome_cores_destroy(struct chrome_cores *self)
{
	g_autoptr(GList) cores = g_hash_table_get_values(self->cores);

	for (const GList *link = cores; link; link = link->next)
		chrome_lane_close(self->file, &((struct core *) link->data)->lane);
	g_hash_table_unref(self->cores);
	g_string_chunk_free(self->texts);
	g_free(self->pids);
	g_free(self->places);
	g_free(self);
}

static void end_run(struct chrome_cores *self, struct core *core, int64_t time_ns)
{
	if (!core || !core->running)
		return;

	const struct label *label = &self->labels->threads[core->running->id];
	g_autofree char *name = json_quote(label->name);
	g_autofree char *category =
		g_strdup_printf("sched,pid %" PRId32 ",tid %" PRId32, label->pid, label->tid);

	chrome_lane_end(self->file, &core->lane, time_ns,
			(struct chrome_look){
				.category = g_string_chunk_insert_const(self->texts, category),
				.name = g_string_chunk_insert_const(self->texts, name) });
	self->places[core->running->id] = NULL;
	core->running = NULL;
}

static struct core *core_of(struct chrome_cores *self, const struct host *host, int cpu)
{
	int64_t key = (int64_t) host->id << 32 | cpu;
	struct core *core = g_hash_table_lookup(self->cores, &key);
	int32_t *pid = &self->pids[host->id];

	if (core)
		return core;
	if (!*pid) {
		g_autofree char *name = self->several_hosts && host->name
						? g_strconcat("CPUs of ", host->name, NULL)
						: g_strdup("CPUs");

		*pid = labels_spare_number(self->labels);
		chrome_name_row(self->file, (struct chrome_row){ *pid, 0 }, "process", name, -1);
	}

	g_autofree char *name = g_strdup_printf("CPU %d", cpu);

	core = g_new0(struct core, 1);
	core->lane.row = (struct chrome_row){ *pid, labels_spare_number(self->labels) };
	chrome_name_row(self->file, core->lane.row, "thread", name, cpu);
	g_hash_table_insert(self->cores, g_memdup2(&key, sizeof(key)), core);
	return core;
}

void chrome_cores_change(struct chrome_cores *self, const struct thread *thread, int64_t time_ns,
			 struct sched_event sched)
{
	end_run(self, self->places[thread->id], time_ns);
	if (sched.state != CPU_RUNNING || sched.cpu < 0)
		return;

	struct core *core = core_of(self, thread->process->host, sched.cpu);

	end_run(self, core, time_ns);
	chrome_lane_begin(self->file, &core->lane, time_ns);
	core->running = thread;
	self->places[thread->id] = core;
}
