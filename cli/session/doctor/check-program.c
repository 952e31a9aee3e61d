/* SPDX-License-Identifier: MIT */
/* Checks what a recording needs from the program's file. */
#include "cli/os/files.h"
#include "cli/session/doctor/checks.h"
#include "cli/symbols/binary.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ENTRY_HOOK "__cyg_profile_func_enter"

struct elf_facts {
	bool readable, is_elf;
	unsigned int machine, word_class;
	bool has_interpreter;
	bool calls_hook, defines_hook;
};

static void find_hook(Elf *elf, Elf_Scn *section, struct elf_facts *facts)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
		return;

	Elf_Data *data = elf_getdata(section, NULL);

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		if (g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), ENTRY_HOOK) != 0)
			continue;
		facts->calls_hook = symbol.st_shndx == SHN_UNDEF;
		facts->defines_hook = !facts->calls_hook;
	}
}

static struct elf_facts read_facts(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct elf_facts facts = { .readable = fd >= 0 };
	GElf_Ehdr header;
	GElf_Phdr segment;

	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (gelf_getehdr(elf, &header)) {
		facts.is_elf = true;
		facts.machine = header.e_machine;
		facts.word_class = header.e_ident[EI_CLASS];
		for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment); i++)
			facts.has_interpreter |= segment.p_type == PT_INTERP;
		for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
			find_hook(elf, section, &facts);
	}
	elf_end(elf);
	close_descriptor(&fd);
	return facts;
}

/* The loader then ignores LD_PRELOAD. */
static bool gains_privilege(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
		(status.st_mode & S_ISGID && status.st_gid != getgid()) ||
		(getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

void check_loading(GArray *findings, const char *path)
{
	struct elf_facts program = read_facts(path), own = read_facts("/proc/self/exe");

	if (!program.is_elf)
		return;
	if (own.is_elf && (program.machine != own.machine || program.word_class != own.word_class))
		findings_add(
			findings, VERDICT_PROBLEM, "architecture",
			"build the library for it with 'make lib CC=...', and use threadline-session",
			"%s is for another architecture, so the library cannot load into it", path);
	else if (!program.has_interpreter)
		findings_add(findings, VERDICT_PROBLEM, "linking",
			     "link it without -static, or record it with --sample",
			     "%s is statically linked, so the library cannot load into it", path);
	else if (gains_privilege(path))
		findings_add(
			findings, VERDICT_PROBLEM, "privilege",
			"record a plain copy of it, or run threadline as its owner",
			"%s is setuid, setgid or has capabilities, so the library will not load",
			path);
	else if (program.defines_hook)
		findings_add(findings, VERDICT_WARNING, "hooks", "build it without its own hooks",
			     "%s defines " ENTRY_HOOK " itself, so its calls do not reach "
			     "the library",
			     path);
	else
		findings_add(findings, VERDICT_OK, "linking", NULL, "the library can load into %s",
			     path);
}

static void check_symbols(GArray *findings, const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	struct binary *binary =
		binary_open(&(struct module){ .path = real ? real : path }, NULL, NULL);

	if (!binary || binary_is_stripped(binary))
		findings_add(findings, VERDICT_WARNING, "symbols",
			     "record the build from before 'strip', or install its debug file",
			     "%s is stripped, so its functions show as addresses", path);
	else
		findings_add(findings, VERDICT_OK, "symbols", NULL, "%s has function names", path);
	if (binary)
		binary_close(binary);
}

void check_contents(GArray *findings, const char *path)
{
	struct elf_facts program = read_facts(path);

	if (!program.is_elf) {
		findings_add(findings, VERDICT_NOTE, "program",
			     "give doctor the instrumented binary that it starts",
			     program.readable
				     ? "%s is not an ELF file; a script is recorded with all "
				       "that it starts"
				     : "%s cannot be read",
			     path);
		return;
	}
	if (program.calls_hook)
		findings_add(findings, VERDICT_OK, "calls", NULL, "%s is instrumented", path);
	else if (program.has_interpreter && !program.defines_hook)
		findings_add(findings, VERDICT_WARNING, "calls",
			     "build it with -finstrument-functions, or record it with --sample",
			     "%s is not instrumented: its threads are recorded, and only the calls "
			     "of instrumented libraries",
			     path);
	check_symbols(findings, path);
}
