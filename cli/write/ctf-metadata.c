/* SPDX-License-Identifier: MIT */
/* The TSDL text that describes what the CTF writer writes. */
#include "cli/util/nanoseconds.h"
#include "cli/write/ctf-internal.h"

#include <inttypes.h>

#define DECLARATION(type, name) "\t\t" #type " " #name ";\n"
#define PACKET_HEADER "struct {\n" PACKET_HEADER_FIELDS(DECLARATION) "\t};\n"
#define PACKET_CONTEXT "struct {\n" PACKET_CONTEXT_FIELDS(DECLARATION) "\t};\n"

static const char type_aliases[] =
	"typealias integer { size = 8; align = 8; signed = false; } := uint8_t;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := uint32_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := uint64_t;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := int32_t;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := int64_t;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := address_t;\n"
	"typealias integer { size = 8; align = 8; signed = true; encoding = UTF8; } := letter_t;\n";

static const char stream_start[] =
	"\ntypealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := clock_value_t;\n"
	"\nstream {\n"
	"\tid = 0;\n"
	"\tpacket.context := " PACKET_CONTEXT "\tevent.header := struct {\n"
	"\t\tuint32_t id;\n"
	"\t\tclock_value_t timestamp;\n"
	"\t};\n";

static const char *const type_names[] = {
	[CTF_U8] = "uint8_t",
	[CTF_U32] = "uint32_t",
	[CTF_U64] = "uint64_t",
	[CTF_S32] = "int32_t",
	[CTF_S64] = "int64_t",
	[CTF_ADDRESS] = "address_t",
	[CTF_SHORT_ADDRESS] = "integer { size = 32; align = 8; signed = false; base = 16; }",
	[CTF_DOUBLE] = "floating_point { exp_dig = 11; mant_dig = 53; align = 8; }",
	[CTF_STRING] = "string",
	[CTF_TEXT] = "letter_t",
	[CTF_WORDS] = "uint64_t",
	[CTF_SIGNED_WORDS] = "int64_t",
	[CTF_IDS] = "int32_t",
};

/* Readers differ on escapes, so what would need one is replaced. */
static void append_literal(GString *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	g_string_append_c(out, '"');
	for (const char *c = valid; *c; c++)
		g_string_append_c(out, g_ascii_iscntrl(*c) || *c == '"' || *c == '\\' ? '_' : *c);
	g_string_append_c(out, '"');
}

/* Readers drop one leading underscore, which keeps a name from being taken for a keyword. */
static void append_fields(GString *out, const char *scope, const struct ctf_field *fields)
{
	g_string_append_printf(out, "\t%s := struct {\n", scope);
	for (const struct ctf_field *field = fields; field && field->name; field++) {
		bool sequence = field->type == CTF_WORDS || field->type == CTF_SIGNED_WORDS ||
				field->type == CTF_IDS;

		if (sequence)
			g_string_append_printf(out, "\t\tuint32_t __%s_length;\n", field->name);
		g_string_append_printf(out, "\t\t%s _%s", type_names[field->type], field->name);
		if (sequence)
			g_string_append_printf(out, "[__%s_length]", field->name);
		if (field->type == CTF_TEXT)
			g_string_append_printf(out, "[%" PRIu32 "]", field->length);
		g_string_append(out, ";\n");
	}
	g_string_append(out, "\t};\n");
}

static void append_clock(GString *out, const struct ctf_clock *clock)
{
	g_string_append(out, "\nclock {\n\tname = \"monotonic\";\n");
	if (clock->uuid && g_uuid_string_is_valid(clock->uuid))
		g_string_append_printf(out, "\tuuid = \"%s\";\n", clock->uuid);
	g_string_append_printf(out, "\tfreq = %" PRId64 ";\n", NS_PER_S);
	if (clock->offset_ns >= 0) {
		g_string_append_printf(out, "\toffset = %" PRId64 ";\n", clock->offset_ns);
	} else {
		/* Only the seconds may be negative. */
		int64_t seconds = (clock->offset_ns + 1) / NS_PER_S - 1;

		g_string_append_printf(out, "\toffset_s = %" PRId64 ";\n\toffset = %" PRId64 ";\n",
				       seconds, clock->offset_ns - seconds * NS_PER_S);
	}
	g_string_append(out, "};\n");
}

void ctf_metadata_init(struct ctf_metadata *metadata, const char *trace_uuid,
		       const struct ctf_clock *clock, const struct ctf_field *context)
{
	metadata->head = g_string_new(NULL);
	metadata->environment = g_string_new(NULL);
	metadata->body = g_string_new(NULL);
	g_string_printf(metadata->head,
			"/* CTF 1.8 */\n\n%s\n"
			"trace {\n"
			"\tmajor = 1;\n"
			"\tminor = 8;\n"
			"\tuuid = \"%s\";\n"
			"\tbyte_order = %s;\n"
			"\tpacket.header := " PACKET_HEADER "};\n",
			type_aliases, trace_uuid, G_BYTE_ORDER == G_LITTLE_ENDIAN ? "le" : "be");
	append_clock(metadata->body, clock);
	g_string_append(metadata->body, stream_start);
	if (context)
		append_fields(metadata->body, "event.context", context);
	g_string_append(metadata->body, "};\n");
}

void ctf_metadata_deinit(struct ctf_metadata *metadata)
{
	g_string_free(metadata->head, TRUE);
	g_string_free(metadata->environment, TRUE);
	g_string_free(metadata->body, TRUE);
}

void ctf_metadata_add_string(struct ctf_metadata *metadata, const char *key, const char *value)
{
	g_string_append_printf(metadata->environment, "\t%s = ", key);
	append_literal(metadata->environment, value);
	g_string_append(metadata->environment, ";\n");
}

void ctf_metadata_add_integer(struct ctf_metadata *metadata, const char *key, int64_t value)
{
	g_string_append_printf(metadata->environment, "\t%s = %" PRId64 ";\n", key, value);
}

void ctf_metadata_add_event(struct ctf_metadata *metadata, uint32_t id, const char *name,
			    const struct ctf_field *fields)
{
	g_string_append(metadata->body, "\nevent {\n\tname = ");
	append_literal(metadata->body, name);
	g_string_append_printf(metadata->body, ";\n\tid = %" PRIu32 ";\n\tstream_id = 0;\n", id);
	append_fields(metadata->body, "fields", fields);
	g_string_append(metadata->body, "};\n");
}

char *ctf_metadata_text(const struct ctf_metadata *metadata)
{
	return g_strconcat(metadata->head->str, "\nenv {\n", metadata->environment->str, "};\n",
			   metadata->body->str, NULL);
}
