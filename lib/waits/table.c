/* SPDX-License-Identifier: MIT */
/* A hash table of objects, with their waiters. */
#include "lib/waits/table.h"

#include "lib/waits/host.h"
#include "lib/waits/releases.h"

#include <string.h>
#include <sys/mman.h>

struct table table;

static void clear(void)
{
	memset(table.buckets, 0, sizeof(table.buckets));
	table.held_count = 0;
}

void table_init(void)
{
	if (madvise(&table, sizeof(table), MADV_WIPEONFORK) != 0)
		pthread_atfork(NULL, NULL, clear);
}

/* The link that points to the object, or the one at the end of its bucket. */
static struct object **find_link(enum object_kind kind, const void *address)
{
	struct object **link = &table_bucket(address)->objects;

	while (*link && ((*link)->address != address || (*link)->kind != kind))
		link = &(*link)->next;
	return link;
}

struct object *table_find(enum object_kind kind, const void *address)
{
	return *find_link(kind, address);
}

bool table_add(struct waiter *waiter)
{
	const struct call *call = waiter->call;
	struct object **link = find_link(call->kind, call->object), *object = *link;

	if (!object) {
		object = host->alloc(sizeof(*object));
		if (!object)
			return false;
		*object = (struct object){ .kind = call->kind, .address = call->object };
		CDS_INIT_LIST_HEAD(&object->waiters);
		CDS_INIT_LIST_HEAD(&object->releases);
		STORE(*link, object);
	}
	cds_list_add_tail(&waiter->link, &object->waiters);
	object->waiter_count++;
	object->undecided_count++;
	waiter->object = object;
	waiter->serial = object->serial;
	return true;
}

void table_remove(struct waiter *waiter)
{
	struct object *object = waiter->object;

	cds_list_del(&waiter->link);
	object->waiter_count--;
	object->undecided_count -= !waiter->decided;
	waiter->object = NULL;
	releases_prune(object);
	if (object->waiter_count)
		return;
	STORE(*find_link(object->kind, object->address), object->next);
	host->free(object, sizeof(*object));
}

void table_freeze(void (*visit)(struct waiter *waiter, void *data), void *data)
{
	struct bucket *const end = table.buckets + ARRAY_SIZE(table.buckets);
	struct waiter *waiter;

	for (struct bucket *bucket = table.buckets; bucket < end; bucket++)
		lock_acquire(&bucket->lock);
	for (struct bucket *bucket = table.buckets; bucket < end; bucket++)
		for (struct object *object = bucket->objects; object; object = object->next)
			cds_list_for_each_entry (waiter, &object->waiters, link)
				visit(waiter, data);
	for (struct bucket *bucket = table.buckets; bucket < end; bucket++)
		lock_release(&bucket->lock);
}
