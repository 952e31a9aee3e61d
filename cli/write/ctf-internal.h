/* SPDX-License-Identifier: MIT */
/* What the CTF writer's streams and its metadata must agree on. */
#pragma once

#include "cli/ctf/packet.h"
#include "cli/write/ctf-writer.h"

/* The TSDL text, in the parts that grow separately. */
struct ctf_metadata {
	GString *head, *environment, *body;
};

void ctf_metadata_init(struct ctf_metadata *metadata, const char *trace_uuid,
		       const struct ctf_clock *clock, const struct ctf_field *context);
void ctf_metadata_deinit(struct ctf_metadata *metadata);
void ctf_metadata_add_string(struct ctf_metadata *metadata, const char *key, const char *value);
void ctf_metadata_add_integer(struct ctf_metadata *metadata, const char *key, int64_t value);
void ctf_metadata_add_event(struct ctf_metadata *metadata, uint32_t id, const char *name,
			    const struct ctf_field *fields);
char *ctf_metadata_text(const struct ctf_metadata *metadata);
