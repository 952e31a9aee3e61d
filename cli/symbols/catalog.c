/* SPDX-License-Identifier: MIT */
/* Asks the loader or /proc for a program's modules, and reads their symbol tables. */
#include "cli/symbols/catalog.h"

#include "cli/os/files.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

static void module_destroy(void *data)
{
	struct catalog_module *module = data;

	g_ptr_array_unref(module->functions);
	g_ptr_array_unref(module->events);
	g_string_chunk_free(module->strings);
	g_free(module->path);
	g_free(module);
}

bool catalog_is_launcher(const char *import)
{
	static const char *const launchers[] = { "exec", "fexecve", "posix_spawn", "system",
						 "popen" };

	for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++)
		if (g_str_has_prefix(import, launchers[i]))
			return true;
	return false;
}

static void note_import(struct catalog_module *module, const char *name)
{
	module->instrumented |= g_str_has_prefix(name, "__cyg_profile_func_enter");
	module->opens_libraries |=
		g_str_has_prefix(name, "dlopen") || g_str_has_prefix(name, "dlmopen");
	module->runs_programs |= catalog_is_launcher(name);
}

/* A provider has a weak symbol for each event, which outlasts `strip`; a user has a local one. */
static void note_event(struct catalog_module *module, const char *symbol)
{
	static const char *const prefixes[] = { "_model_emf_uri___", "lttng_ust_tp_name_strtab_" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
		if (strncmp(symbol, prefixes[i], strlen(prefixes[i])) != 0)
			continue;

		g_autoptr(GString) name = g_string_new(symbol + strlen(prefixes[i]));

		if (g_string_replace(name, "___", ":", 1))
			g_ptr_array_add(module->events,
					g_string_chunk_insert(module->strings, name->str));
	}
}

static void read_symbols(struct catalog_module *module, Elf *elf, Elf_Scn *section,
			 const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	bool lists_functions = header->sh_type == SHT_SYMTAB || module->stripped;
	GElf_Sym symbol;

	if (header->sh_type == SHT_SYMTAB) {
		module->stripped = false;
		g_ptr_array_set_size(module->functions, 0);
	}
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		if (!name)
			continue;
		note_event(module, name);
		module->uses_lttng |= g_str_has_prefix(name, "lttng_ust_");
		if (symbol.st_shndx == SHN_UNDEF)
			note_import(module, name);
		if (!lists_functions || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
		    !symbol.st_value)
			continue;
		module->demangles |= strcmp(name, "__cxa_demangle") == 0;
		g_ptr_array_add(module->functions, g_string_chunk_insert(module->strings, name));
	}
}

static struct catalog_module *read_module(Elf *elf, const char *path)
{
	struct catalog_module *module = g_new(struct catalog_module, 1);
	size_t names = 0;
	GElf_Shdr header;

	*module = (struct catalog_module){ .path = g_strdup(path),
					   .functions = g_ptr_array_new(),
					   .events = g_ptr_array_new(),
					   .stripped = true,
					   .strings = g_string_chunk_new(1 << 16) };
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			read_symbols(module, elf, section, &header);
		module->hides_events |= g_strcmp0(elf_strptr(elf, names, header.sh_name),
						  "lttng_ust_tracepoints_ptrs") == 0;
	}
	module->hides_events &= module->events->len == 0;
	return module;
}

static char *interpreter_of(Elf *elf)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	GElf_Phdr segment;

	for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP && segment.p_offset < size)
			return g_strndup(bytes + segment.p_offset,
					 MIN(segment.p_filesz, size - segment.p_offset));
	return NULL;
}

/* False unless PATH is an ELF file. INTERPRETER may be NULL. */
static bool add_module(GPtrArray *modules, const char *path, char **interpreter)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool is_elf = elf_kind(elf) == ELF_K_ELF;

	if (is_elf)
		g_ptr_array_add(modules, read_module(elf, path));
	if (is_elf && interpreter)
		*interpreter = interpreter_of(elf);
	elf_end(elf);
	close_descriptor(&fd);
	return is_elf;
}

/* Adds each file that the first group of PATTERN finds in TEXT, once. */
static bool add_listed(GPtrArray *modules, const char *root, const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *file = g_match_info_fetch(match, 1);
		g_autofree char *path = g_strconcat(root, file, NULL);

		if (g_hash_table_add(seen, g_strdup(path)) && !add_module(modules, path, NULL))
			return false;
	}
	return true;
}

/* As ldd(1) does, but only with a loader that is known to take --list. */
static char *list_libraries(char *interpreter, const char *path, char *const *preloads)
{
	g_autofree char *loader = g_path_get_basename(interpreter);
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *ours = preloads ? g_strjoinv(":", (char **) preloads) : g_strdup("");
	g_autofree char *all = g_strjoin(":", ours, g_getenv("LD_PRELOAD"), NULL);
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", all, true);
	g_autofree char *output = NULL;
	int status;

	if (!real || !g_str_has_prefix(loader, "ld-linux") ||
	    !g_spawn_sync(NULL, (char *[]){ interpreter, "--list", real, NULL }, environment,
			  G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, &status, NULL))
		return NULL;
	return status == 0 ? g_steal_pointer(&output) : NULL;
}

GPtrArray *catalog_of_program(const char *path, char *const *preloads)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_destroy);
	g_autofree char *interpreter = NULL;

	if (!add_module(modules, path, &interpreter) || !interpreter)
		return NULL;

	g_autofree char *list = list_libraries(interpreter, path, preloads);

	if (!list || !add_listed(modules, "", "^\t(?:.* => )?(.*/.*) \\(0x[0-9a-f]+\\)$", list))
		return NULL;
	return g_steal_pointer(&modules);
}

GPtrArray *catalog_of_process(pid_t pid)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_destroy);
	g_autofree char *root = g_strdup_printf("/proc/%d/root", (int) pid);
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", (int) pid);
	g_autofree char *maps = NULL;

	if (!g_file_get_contents(path, &maps, NULL, NULL) ||
	    !add_listed(modules, root, "^\\S+ r-xp (?:\\S+ +){3}(/.*)$", maps) || modules->len == 0)
		return NULL;
	return g_steal_pointer(&modules);
}
