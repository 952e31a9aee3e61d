/* SPDX-License-Identifier: MIT */
/* One profile: a YAML file in the form that lttng-utils reads, with our settings as further keys.
 */
#pragma once

#include "cli/session/plan/settings.h"

struct profile_include {
	char *name;
	size_t line;
};

struct profile {
	char *description; /* or NULL */
	GArray *includes;  /* of struct profile_include */
	struct settings settings;
};

/* PATH is for messages. Call profile_deinit() whatever the result. */
bool profile_parse(struct profile *profile, const char *path, const char *text, size_t length,
		   GError **error);
bool profile_read(struct profile *profile, const char *path, GError **error);
void profile_deinit(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profile, profile_deinit)
