/* SPDX-License-Identifier: MIT */
/* One worker's sums for a profile. They are of rows that exist, and are added to those later. */
#include "cli/analysis/profile-rows.h"
#include "cli/model/run.h"
#include "cli/model/share.h"
#include "cli/util/sum.h"

/* Room for the functions that a large program is busy with at one time; a report may have more. */
#define CAPACITY 4096
#define MAX_USED (CAPACITY * 3 / 4)

struct account {
	const struct function *function; /* NULL for a free one */
	const struct thread *thread;     /* NULL over all threads */
	struct account *home;            /* itself, or for a copy that of row->function */
	uint32_t active;                 /* as in profile.c */
	int64_t total_ns, self_ns;
	struct histogram durations;
	struct profile_row *row;
};

struct share {
	const struct call_profile *profile;
	const struct thread *thread; /* of the batch at hand, if rows are by thread */
	uint32_t used, offset;
	struct account accounts[CAPACITY]; /* open addressing */
};

static void *create(struct sink *sink)
{
	struct share *share = g_new0(struct share, 1);

	share->profile = sink_owner(sink, struct call_profile, sink);
	return share;
}

static void hand_in(struct share *share)
{
	for (struct account *account = share->accounts; share->used > 0; account++) {
		if (!account->function)
			continue;
		account->row->calls += account->durations.count;
		sum_add(&account->row->total_ns, account->total_ns);
		sum_add(&account->row->self_ns, account->self_ns);
		histogram_merge(&account->row->durations, &account->durations);
		histogram_clear(&account->durations);
		*account = (struct account){ 0 };
		share->used--;
	}
}

static void rest(void *data)
{
	struct share *share = data;

	if (share->used >= MAX_USED)
		hand_in(share);
}

static void finish(void *share)
{
	hand_in(share);
	g_free(share);
}

static bool take_thread(void *data, const struct thread *thread)
{
	struct share *share = data;

	share->thread = share->profile->by_thread ? thread : NULL;
	share->offset = share->profile->by_thread ? thread->id * 613 : 0;
	return !profile_is_scheduled(share->profile, thread);
}

/* The function's account, or the free one where it belongs. */
static inline struct account *probe(struct share *share, const struct function *function)
{
	for (uint32_t i = function->id + share->offset, step = 1;; i += step++) {
		struct account *account = &share->accounts[i % CAPACITY];

		if (G_LIKELY(account->function == function && account->thread == share->thread) ||
		    !account->function)
			return account;
	}
}

static struct account *add_account(struct share *share, const struct function *function,
				   struct profile_row *row, struct account *home)
{
	struct account *account = probe(share, function);

	if (!account->function) {
		*account = (struct account){ function, share->thread, home ? home : account,
					     .row = row };
		share->used++;
	}
	return account;
}

G_GNUC_NO_INLINE static struct account *open_account(struct share *share,
						     const struct function *function)
{
	struct profile_row *row =
		share->used < MAX_USED ? profile_find_row(share->profile, share->thread, function)
				       : NULL;

	if (!row)
		return NULL;
	return add_account(share, function, row, add_account(share, row->function, row, NULL))
		->home;
}

static inline void *begin(void *share, const struct function *function)
{
	struct account *account = probe(share, function)->home;

	if (G_UNLIKELY(!account) && !(account = open_account(share, function)))
		return NULL;
	account->active++;
	return account;
}

static inline void end(void *data, int64_t ns, int64_t self_ns)
{
	struct account *account = data;

	sum_add(&account->self_ns, self_ns);
	sum_add(&account->total_ns, --account->active == 0 ? ns : 0);
	histogram_add(&account->durations, ns);
}

static void drop(void *account)
{
	((struct account *) account)->active--;
}

static void walk(void *share, struct call_run *run)
{
	run_walk(run, share, begin, end);
}

const struct share_ops profile_share_ops = {
	.create = create,
	.take_thread = take_thread,
	.begin = begin,
	.drop = drop,
	.run = walk,
	.rest = rest,
	.finish = finish,
};
