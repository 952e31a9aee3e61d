/* SPDX-License-Identifier: MIT */
/*
 * Function names for Trace Compass, which takes them only from files: an ELF file with nothing but
 * symbols, which it finds by itself, and the same as a mapping file, which a user can load.
 */
#include "cli/render/labels.h"
#include "cli/util/error.h"
#include "cli/util/text.h"
#include "cli/write/compass/export.h"

#include <elf.h>
#include <inttypes.h>

#define GAP_NAME "(calls lost)"

enum section {
	SECTION_NONE,
	SECTION_TEXT,
	SECTION_SYMBOLS,
	SECTION_STRINGS,
	SECTION_COUNT
};

struct names {
	GString *symbols, *strings, *text;
};

static uint32_t add_string(GString *strings, const char *text)
{
	uint32_t offset = strings->len;

	g_string_append_len(strings, text, strlen(text) + 1);
	return offset;
}

/*
 * Trace Compass reads nm's lines as "ADDRESS TYPE NAME FILE:LINE", and asks addr2line if none fits.
 * "int ns::f()" fits, and would label it and all later functions "int". With a binding that nm does
 * not know, the type is "?", which does not fit.
 */
static unsigned char binding_for(const char *name)
{
	const char *first = name + strspn(name, " ");
	const char *after = first + strcspn(first, " ");
	const char *second = after + strspn(after, " ");

	return memchr(second, ':', strcspn(second, " ")) ? STB_HIOS : STB_GLOBAL;
}

static void add_function(struct names *names, uint64_t address, const char *name)
{
	g_autofree char *printable = text_printable(name[0] ? name : "??");
	Elf64_Sym symbol = { .st_name = add_string(names->strings, printable),
			     .st_info = ELF64_ST_INFO(binding_for(printable), STT_FUNC),
			     .st_shndx = SECTION_TEXT,
			     .st_value = address,
			     .st_size = EXPORT_FUNCTION_SIZE };

	g_string_append_len(names->symbols, (char *) &symbol, sizeof(symbol));
	g_string_append_printf(names->text, "%016" PRIx64 " T %s\n", address, printable);
}

/* It names no machine, so that the binutils of any host read it. */
static GString *build_elf(struct names *names, uint64_t text_size)
{
	Elf64_Shdr sections[SECTION_COUNT] = {
		[SECTION_TEXT] = { .sh_name = add_string(names->strings, ".text"),
				   .sh_type = SHT_NOBITS,
				   .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				   .sh_addr = EXPORT_GAP_ADDRESS,
				   .sh_size = text_size },
		[SECTION_SYMBOLS] = { .sh_type = SHT_SYMTAB,
				      .sh_offset = sizeof(Elf64_Ehdr) + sizeof(sections),
				      .sh_size = names->symbols->len,
				      .sh_link = SECTION_STRINGS,
				      .sh_info = 1, /* the first global symbol */
				      .sh_entsize = sizeof(Elf64_Sym) },
		[SECTION_STRINGS] = { .sh_type = SHT_STRTAB,
				      .sh_offset = sizeof(Elf64_Ehdr) + sizeof(sections) +
						   names->symbols->len },
	};
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     G_BYTE_ORDER == G_LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB,
			     EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = EM_NONE,
		.e_version = EV_CURRENT,
		.e_shoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_shentsize = sizeof(sections[0]),
		.e_shnum = SECTION_COUNT,
		.e_shstrndx = SECTION_STRINGS,
	};
	GString *file = g_string_new_len((char *) &header, sizeof(header));

	sections[SECTION_SYMBOLS].sh_name = add_string(names->strings, ".symtab");
	sections[SECTION_STRINGS].sh_name = add_string(names->strings, ".strtab");
	sections[SECTION_STRINGS].sh_size = names->strings->len;
	g_string_append_len(file, (char *) sections, sizeof(sections));
	g_string_append_len(file, names->symbols->str, names->symbols->len);
	return g_string_append_len(file, names->strings->str, names->strings->len);
}

static bool write_file(const struct ctf_export *export, const char *name, const GString *content,
		       GError **error)
{
	g_autofree char *path = g_build_filename(export->directory, name, NULL);

	return g_file_set_contents_full(path, content->str, content->len, G_FILE_SET_CONTENTS_NONE,
					0666, error);
}

bool export_write_names(const struct ctf_export *export, GError **error)
{
	const GPtrArray *functions = export->model->functions;
	g_autoptr(GString) symbols =
		g_string_new_len((char *) &(Elf64_Sym){ 0 }, sizeof(Elf64_Sym));
	g_autoptr(GString) strings = g_string_new_len("", 1);
	g_autoptr(GString) text = g_string_new(NULL);
	struct names names = { symbols, strings, text };

	add_function(&names, EXPORT_GAP_ADDRESS, GAP_NAME);
	for (guint id = 0; id < functions->len; id++) {
		g_autofree char *name = function_label(functions->pdata[id]);

		add_function(&names, EXPORT_ADDRESS(id), name);
	}

	g_autoptr(GString) elf =
		build_elf(&names, EXPORT_ADDRESS(functions->len) - EXPORT_GAP_ADDRESS);

	return write_file(export, SYMBOLS_ELF, elf, error) &&
	       write_file(export, SYMBOLS_TEXT, text, error);
}
