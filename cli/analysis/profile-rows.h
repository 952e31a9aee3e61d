/* SPDX-License-Identifier: MIT */
/* Between profile.c, which sums calls into rows, and profile-rows.c, which keeps the rows. */
#pragma once

#include "cli/analysis/profile.h"

void profile_rows_init(struct call_profile *profile);
void profile_rows_deinit(struct call_profile *profile);

/* A static function in a header has a copy in each file that uses it; the first stands for all. */
const struct function *profile_representative(struct call_profile *profile,
					      const struct function *function);
/* Created if there is none. FUNCTION is a representative. */
struct profile_row *profile_row_of(struct call_profile *profile, const struct thread *thread,
				   const struct function *function);
/* Of any function, changing nothing; NULL if there is none. THREAD is NULL over all threads. */
struct profile_row *profile_find_row(const struct call_profile *profile,
				     const struct thread *thread, const struct function *function);

/* profile.c: whether the thread's time is split by scheduling state. */
bool profile_is_scheduled(const struct call_profile *profile, const struct thread *thread);

/* profile-share.c */
extern const struct share_ops profile_share_ops;

/* profile-samples.c */
void profile_take_sample(struct sink *sink, struct thread *thread, const struct point *point);
