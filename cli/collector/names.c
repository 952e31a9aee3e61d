/* SPDX-License-Identifier: MIT */
/* Reads a module's symbols from its file, and emits them as threadline:symbols events. */
#include "cli/collector/names.h"

#include "cli/collector/outlet.h"
#include "cli/symbols/binary.h"
#include "lib/format/facts.h"

#include <inttypes.h>
#include <sys/stat.h>

GHashTable *names_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_lines(GPtrArray *parts, const GArray *entries, char letter)
{
	for (guint i = 0; i < entries->len; i++) {
		const struct table_entry *entry = &g_array_index(entries, struct table_entry, i);
		GString *part = parts->len > 0 ? parts->pdata[parts->len - 1] : NULL;
		g_autofree char *line = g_strdup_printf(
			"%" PRIx64 " %" PRIx64 " %c %.*s\n", entry->start, entry->size, letter,
			(int) strcspn(entry->name, "\n"), entry->name);

		/* A larger event might not fit into a sub-buffer. */
		if (strlen(line) >= FACTS_PATH_MAX)
			continue;
		if (!part || part->len + strlen(line) >= FACTS_PATH_MAX)
			g_ptr_array_add(parts, part = g_string_new(NULL));
		g_string_append(part, line);
	}
}

static void part_free(void *part)
{
	g_string_free(part, TRUE);
}

static uint64_t hash_parts(const GPtrArray *parts)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
	uint64_t digest[2];

	for (guint i = 0; i < parts->len; i++)
		g_checksum_update(checksum, (guchar *) ((GString *) parts->pdata[i])->str, -1);
	g_checksum_get_digest(checksum, (guint8 *) digest, &(gsize){ sizeof(digest) });
	return digest[0] | 1;
}

/* Returns the number of the table, or 0 if the file cannot be read. */
static uint64_t send_table(int32_t pid, const struct module_fields *fields)
{
	const struct module module = { .path = fields->path,
				       .build_id = *fields->build_id ? fields->build_id : NULL };
	g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(part_free);
	struct binary *binary = binary_open_running(&module, pid);

	if (!binary)
		return 0;
	add_lines(parts, binary_table(binary)->entries[SYMBOL_FUNCTION], 'T');
	add_lines(parts, binary_table(binary)->entries[SYMBOL_DATA], 'D');
	binary_close(binary);

	uint64_t table = hash_parts(parts);

	for (guint i = 0; i < parts->len; i++)
		outlet_emit(EVENT_symbols, &(struct symbols_fields){
						   .time = fields->time,
						   .pid = pid,
						   .table = table,
						   .part = i,
						   .lines = ((GString *) parts->pdata[i])->str });
	return table;
}

void names_send(GHashTable *sent, int32_t pid, struct module_fields *module)
{
	struct stat file = { 0 };

	/* The library has sent a plugin's. */
	if (module->symbols)
		return;
	/* A build may run one version of a program after another. */
	if (!*module->build_id)
		stat(module->path, &file);

	g_autofree char *key =
		g_strdup_printf("%s %jd.%ld %s", module->build_id, (intmax_t) file.st_ctim.tv_sec,
				file.st_ctim.tv_nsec, module->path);
	const uint64_t *known = g_hash_table_lookup(sent, key);

	module->symbols = known ? *known : send_table(pid, module);
	if (!known)
		g_hash_table_insert(sent, g_steal_pointer(&key),
				    g_memdup2(&module->symbols, sizeof(module->symbols)));
}
