# SPDX-License-Identifier: MIT
# Embeds the source of the page of `threadline view` in the command, as it is.

PAGE_FILES := $(sort $(wildcard cli/view/page/*))

CLI_OBJECTS += $(O)/obj/$(O)/gen/page-files.o

# The directory is a prerequisite so that a removed file is noticed.
$(O)/gen/page-files.c: $(PAGE_FILES) cli/view/page cli/view/rules.mk
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q){ echo '#include "cli/view/html.h"'; \
		echo 'const struct page_file page_files[] = {'; \
		for file in $(PAGE_FILES); do \
			echo "{ \"$${file##*/}\","; \
			od -An -v -to1 $$file | sed 's/ /\\/g; s/.*/"&"/'; \
			echo '},'; \
		done; \
		echo '{ NULL, NULL } };'; } > $@
