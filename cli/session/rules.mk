# SPDX-License-Identifier: MIT
# What session control needs beside the command.

# The bundled profiles go where the command looks for them, as it would once installed.
PROFILES := $(patsubst scripts/%,$(O)/share/threadline/%,$(wildcard scripts/profiles/*.profile))

cli: $(PROFILES)

$(O)/share/threadline/profiles/%: scripts/profiles/%
	@mkdir -p $(@D)
	$(Q)cp $< $@

# For LTTng's daemons, which cannot load a library that is built with a sanitizer.
cli: $(O)/lib/libthreadline-consumerd.so

$(O)/lib/libthreadline-consumerd.so: lib/consumerd/no-delays.c
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(BASE_CFLAGS) $(filter-out -fsanitize%,$(CPPFLAGS) $(CFLAGS) $(LDFLAGS)) \
		-shared -fPIC -o $@ $(filter %.c,$^)

# What doctor records. No optimisation or fortification may add a call or take one away.
cli: $(O)/lib/threadline-trial

$(O)/lib/threadline-trial: lib/trial/trial.c
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(BASE_CFLAGS) $(filter-out -fsanitize%,$(CPPFLAGS) $(CFLAGS) $(LDFLAGS)) \
		-O0 -U_FORTIFY_SOURCE -finstrument-functions -o $@ $<
