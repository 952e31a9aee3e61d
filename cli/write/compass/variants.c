/* SPDX-License-Identifier: MIT */
/* Writes events whose fields are known only at run time, with their names and values intact. */
#include "cli/write/compass/export.h"

/* One event's fields, flattened. */
struct flat {
	GArray *fields, *values;
	GPtrArray *owned;
	GString *shape;
};

static void *own(struct flat *flat, void *memory)
{
	g_ptr_array_add(flat->owned, memory);
	return memory;
}

static bool has_field(const struct flat *flat, const char *name)
{
	for (guint i = 0; i < flat->fields->len; i++)
		if (strcmp(g_array_index(flat->fields, struct ctf_field, i).name, name) == 0)
			return true;
	return false;
}

static void add(struct flat *flat, const char *name, enum ctf_type type, union ctf_value value)
{
	struct ctf_field field = { .type = type };
	char *identifier = own(flat, g_strdup(name[0] ? name : "field"));

	g_strcanon(identifier, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_');
	while (has_field(flat, identifier))
		identifier = own(flat, g_strconcat(identifier, "_", NULL));
	/* Few lengths, as each makes an event class. */
	if (type == CTF_STRING)
		field = text_field(NULL, g_str_is_ascii(value.text),
				   (size_t) 1 << g_bit_storage(strlen(value.text)));
	field.name = identifier;
	g_array_append_val(flat->fields, field);
	g_array_append_val(flat->values, value);
	g_string_append_c(flat->shape, 'A' + field.type);
	g_string_append_c(flat->shape, 'A' + g_bit_storage(field.length));
	g_string_append_c(g_string_append(flat->shape, identifier), ' ');
}

/* False unless every element is an integer. */
static bool add_integers(struct flat *flat, const char *name, GVariant *array)
{
	size_t count = g_variant_n_children(array);
	uint64_t *words = own(flat, g_new(uint64_t, count));
	enum ctf_type type = CTF_WORDS;

	for (size_t i = 0; i < count; i++) {
		g_autoptr(GVariant) element = NULL;

		g_variant_get_child(array, i, "v", &element);
		if (g_variant_classify(element) == G_VARIANT_CLASS_INT64) {
			words[i] = g_variant_get_int64(element);
			type = CTF_SIGNED_WORDS;
		} else if (g_variant_classify(element) == G_VARIANT_CLASS_UINT64) {
			words[i] = g_variant_get_uint64(element);
		} else {
			return false;
		}
	}
	add(flat, name, type, (union ctf_value){ .words = words, .count = count });
	return true;
}

static void add_members(struct flat *flat, const char *prefix, GVariant *members);

static void add_value(struct flat *flat, const char *name, GVariant *value)
{
	GVariantClass class = g_variant_classify(value);

	if (class == G_VARIANT_CLASS_UINT64)
		add(flat, name, CTF_U64, (union ctf_value){ .u = g_variant_get_uint64(value) });
	else if (class == G_VARIANT_CLASS_INT64)
		add(flat, name, CTF_S64, (union ctf_value){ .s = g_variant_get_int64(value) });
	else if (class == G_VARIANT_CLASS_DOUBLE)
		add(flat, name, CTF_DOUBLE,
		    (union ctf_value){ .real = g_variant_get_double(value) });
	else if (class == G_VARIANT_CLASS_STRING)
		add(flat, name, CTF_STRING,
		    (union ctf_value){ .text = own(flat, g_variant_dup_string(value, NULL)) });
	else if (g_variant_is_of_type(value, G_VARIANT_TYPE_VARDICT))
		add_members(flat, name, value);
	else if (!g_variant_is_of_type(value, G_VARIANT_TYPE("av")) ||
		 !add_integers(flat, name, value))
		add(flat, name, CTF_STRING,
		    (union ctf_value){ .text = own(flat, g_variant_print(value, FALSE)) });
}

/* The members of a structure become fields called STRUCTURE_MEMBER. */
static void add_members(struct flat *flat, const char *prefix, GVariant *members)
{
	for (size_t i = 0; i < g_variant_n_children(members); i++) {
		g_autoptr(GVariant) entry = g_variant_get_child_value(members, i);
		g_autoptr(GVariant) key = g_variant_get_child_value(entry, 0);
		g_autoptr(GVariant) box = g_variant_get_child_value(entry, 1);
		g_autoptr(GVariant) value = g_variant_get_variant(box);
		const char *name = g_variant_get_string(key, NULL);

		add_value(flat, prefix ? own(flat, g_strconcat(prefix, "_", name, NULL)) : name,
			  value);
	}
}

void variant_write(struct variant_writer *self, struct ctf_stream *stream, uint64_t clock,
		   const union ctf_value *context, size_t context_count,
		   const struct mark_event *event)
{
	g_autoptr(GArray) fields = g_array_new(TRUE, FALSE, sizeof(struct ctf_field));
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(union ctf_value));
	g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) shape = g_string_new(NULL);
	struct flat flat = { fields, values, owned, shape };
	void *class;

	g_array_append_vals(values, context, context_count);
	if (event->fields)
		add_members(&flat, NULL, event->fields);
	g_string_append(g_string_append_c(shape, ':'), event->name);
	if (!g_hash_table_lookup_extended(self->classes, shape->str, NULL, &class)) {
		class = GUINT_TO_POINTER(ctf_writer_declare(self->writer, event->name,
							    (struct ctf_field *) fields->data));
		g_hash_table_insert(self->classes, g_strdup(shape->str), class);
	}
	ctf_write(stream, GPOINTER_TO_UINT(class), clock, (union ctf_value *) values->data);
}

void variant_writer_init(struct variant_writer *self, struct ctf_writer *writer)
{
	self->writer = writer;
	self->classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void variant_writer_deinit(struct variant_writer *self)
{
	g_clear_pointer(&self->classes, g_hash_table_unref);
}
