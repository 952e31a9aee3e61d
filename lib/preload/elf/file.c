/* SPDX-License-Identifier: MIT */
/* Maps an object's file, for the symbols that the loader leaves out. */
#include "lib/preload/elf/file.h"

#include "lib/preload/base/real.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool has_bytes(struct elf_image image, uint64_t offset, const void *bytes, size_t size)
{
	return offset <= image.size && size <= image.size - offset &&
	       memcmp(image.bytes + offset, bytes, size) == 0;
}

/* By its segments, and its build id if it has one. */
static bool is_file_of(struct elf_image image, const struct elf_object *object)
{
	char build_id[2 * FACTS_BUILD_ID_MAX + 1];
	const ElfW(Ehdr) *header = (const void *) image.bytes;

	if (image.size < sizeof(*header) ||
	    !has_bytes(image, header->e_phoff, object->segments,
		       object->segment_count * sizeof(*object->segments)))
		return false;
	elf_build_id(object, build_id);
	for (size_t i = 0; *build_id && i < object->segment_count; i++) {
		const ElfW(Phdr) *note = &object->segments[i];

		if (note->p_type == PT_NOTE &&
		    range_holds(object->extent, object->bias + note->p_vaddr) &&
		    !has_bytes(image, note->p_offset, (const void *) (object->bias + note->p_vaddr),
			       note->p_filesz))
			return false;
	}
	return true;
}

/* The same, by its size in memory and its build id. */
static bool is_file_with(struct elf_image image, size_t size, const char *wanted_id)
{
	char build_id[2 * FACTS_BUILD_ID_MAX + 1] = "";
	const ElfW(Ehdr) *header = (const void *) image.bytes;

	if (image.size < sizeof(*header) || header->e_phoff > image.size ||
	    header->e_phoff % _Alignof(ElfW(Phdr)) ||
	    header->e_phnum > (image.size - header->e_phoff) / sizeof(ElfW(Phdr)))
		return false;

	struct dl_phdr_info info = { .dlpi_phdr = (const void *) (image.bytes + header->e_phoff),
				     .dlpi_phnum = header->e_phnum };

	for (size_t i = 0; !*build_id && i < info.dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info.dlpi_phdr[i];
		struct elf_object mapped = { .bias = (uintptr_t) image.bytes + segment->p_offset -
						     segment->p_vaddr,
					     .segments = segment,
					     .segment_count = 1 };

		if (segment->p_offset <= image.size &&
		    segment->p_memsz <= image.size - segment->p_offset)
			elf_build_id(&mapped, build_id);
	}
	return elf_extent(&info).size == size && strcmp(build_id, wanted_id) == 0;
}

static struct elf_image map_file(const char *path)
{
	/* A descriptor's number in the path may stand for a pipe by now. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct elf_image image = { NULL, 0 };
	void *bytes = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return image;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		bytes = mmap(NULL, (size_t) status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close_own(fd);
	if (bytes != MAP_FAILED)
		image = (struct elf_image){ bytes, (size_t) status.st_size };
	return image;
}

struct elf_image elf_file_map(const struct elf_object *object, const char *path)
{
	struct elf_image image = map_file(path);

	if (!is_file_of(image, object))
		elf_file_unmap(&image);
	return image;
}

struct elf_image elf_file_map_later(size_t size, const char *build_id, const char *path)
{
	struct elf_image image = map_file(path);

	if (!is_file_with(image, size, build_id))
		elf_file_unmap(&image);
	return image;
}

void elf_file_unmap(struct elf_image *image)
{
	if (image->bytes)
		munmap((void *) image->bytes, image->size);
	*image = (struct elf_image){ NULL, 0 };
}

struct walk {
	symbol_visitor *visit;
	void *data;
};

static void visit_function(const struct elf_symbol *symbol, void *data)
{
	const struct walk *walk = data;

	if (symbol->is_function)
		walk->visit(symbol->name, symbol->address, walk->data);
}

void elf_file_walk_functions(struct elf_image image, symbol_visitor *visit, void *data)
{
	symtab_walk(image, visit_function, &(struct walk){ visit, data });
}
