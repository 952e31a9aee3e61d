# SPDX-License-Identifier: MIT
# The bundled profiles go where the command looks for them, as it would once installed.

PROFILES := $(patsubst scripts/%,$(O)/share/threadline/%,$(wildcard scripts/profiles/*.profile))

cli: $(PROFILES)

$(O)/share/threadline/profiles/%: scripts/profiles/%
	@mkdir -p $(@D)
	$(Q)cp $< $@
