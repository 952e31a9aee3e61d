/* SPDX-License-Identifier: MIT */
/* A thread's stacks, and on which of them a call nests. */
#include "cli/read/import/lanes.h"

#include "cli/model/sink.h"

/* A call's caller is looked for on so many lanes, which keeps the time for a call bounded. */
#define MAX_LANES_SEARCHED 16

struct further_lanes {
	GQueue overlapping; /* the latest first */
	GQueue idle;
	GHashTable *tracks; /* the latest lane of each async track that has open spans */
	GPtrArray *all;
};

/*
 * Whether CALL starts inside OPEN. At the very instant that OPEN ends, only a call of no length
 * can, and only if the log gives it a greater depth.
 */
static bool is_inside(const struct log_record *open, const struct log_record *call)
{
	if (open->end_ns > call->time_ns)
		return true;
	if (call->end_ns != call->time_ns)
		return false;
	if (open->kind == RECORD_CALL && call->kind == RECORD_CALL)
		return call->depth > open->depth;
	return open->how == CALL_OPEN;
}

uint32_t lane_callers(const struct lane *lane, const struct log_record *call)
{
	uint32_t depth = lane->depth;

	while (depth > 0 && !is_inside(&lane->open[depth - 1], call))
		depth--;
	return depth;
}

void lane_push(struct lane *lane, const struct log_record *call)
{
	if (lane->depth == lane->capacity) {
		lane->capacity = 2 * lane->capacity + 4;
		lane->open = g_renew(struct log_record, lane->open, lane->capacity);
	}
	lane->open[lane->depth++] = *call;
}

/* The result has no lane if CALL does not nest on this one. */
static struct placement fit(struct lane *lane, const struct log_record *call, int64_t rounding_ns)
{
	for (uint32_t depth = lane_callers(lane, call); depth > 0; depth--) {
		const struct log_record *open = &lane->open[depth - 1];
		int64_t shared_ns = open->end_ns - call->time_ns;
		int64_t overhang_ns = call->end_ns - open->end_ns;

		/* Rounding makes a call end just after the next begins, or just after its caller.
		 */
		if (shared_ns <= rounding_ns && shared_ns < overhang_ns)
			continue;

		bool nests = overhang_ns <= rounding_ns || call->how == CALL_OPEN;

		return (struct placement){ nests ? lane : NULL, depth };
	}
	return (struct placement){ lane, 0 };
}

static void lane_destroy(void *data)
{
	struct lane *lane = data;

	g_free(lane->open);
	g_free(lane);
}

static struct placement take_empty_lane(struct lanes *lanes, uint32_t track)
{
	if (!lanes->further) {
		lanes->further = g_new0(struct further_lanes, 1);
		lanes->further->tracks = g_hash_table_new(NULL, NULL);
		lanes->further->all = g_ptr_array_new_with_free_func(lane_destroy);
	}

	struct further_lanes *further = lanes->further;
	struct lane *lane = g_queue_pop_head(&further->idle);

	if (!lane) {
		lane = g_new(struct lane, 1);
		*lane = (struct lane){ .owner = lanes, .queued_ns = -1 };
		g_ptr_array_add(further->all, lane);
	}
	lane->track = track;
	lane->link.data = lane;
	if (track)
		g_hash_table_insert(further->tracks, GUINT_TO_POINTER(track), lane);
	else
		g_queue_push_head_link(&further->overlapping, &lane->link);
	return (struct placement){ lane, 0 };
}

static struct placement place_async(struct lanes *lanes, const struct log_record *span)
{
	struct lane *lane = lanes->further ? g_hash_table_lookup(lanes->further->tracks,
								 GUINT_TO_POINTER(span->track))
					   : NULL;
	struct placement place = lane ? fit(lane, span, 0) : (struct placement){ 0 };

	return place.lane ? place : take_empty_lane(lanes, span->track);
}

static int64_t caller_start(struct placement place)
{
	return place.lane && place.depth > 0 ? place.lane->open[place.depth - 1].time_ns : -1;
}

struct placement lanes_place(struct lanes *lanes, const struct log_record *call,
			     int64_t rounding_ns)
{
	if (record_is_async(call))
		return place_async(lanes, call);

	struct placement best = fit(&lanes->own, call, rounding_ns);
	const GList *link = lanes->further ? lanes->further->overlapping.head : NULL;

	/* Of the calls that hold this one, the latest to begin is its caller. */
	for (int i = 0; link && call->how != CALL_OPEN && i < MAX_LANES_SEARCHED; i++) {
		struct placement place = fit(link->data, call, rounding_ns);

		if (caller_start(place) > caller_start(best))
			best = place;
		link = link->next;
	}
	return best.lane ? best : take_empty_lane(lanes, 0);
}

void lanes_release(struct lane *lane)
{
	struct further_lanes *further = lane->owner->further;

	if (!lane->link.data)
		return;
	if (!lane->track)
		g_queue_unlink(&further->overlapping, &lane->link);
	else if (g_hash_table_lookup(further->tracks, GUINT_TO_POINTER(lane->track)) == lane)
		g_hash_table_remove(further->tracks, GUINT_TO_POINTER(lane->track));
	lane->link.data = NULL;
	g_queue_push_head(&further->idle, lane);
}

struct lane *lanes_foremost(struct lanes *lanes)
{
	const GList *latest = lanes->further ? lanes->further->overlapping.head : NULL;

	return lanes->own.depth == 0 && latest ? latest->data : &lanes->own;
}

void lanes_deinit(struct lanes *lanes)
{
	g_free(lanes->own.open);
	if (!lanes->further)
		return;
	g_queue_clear(&lanes->further->idle);
	g_hash_table_unref(lanes->further->tracks);
	g_ptr_array_unref(lanes->further->all);
	g_free(lanes->further);
}
