# SPDX-License-Identifier: MIT
# Unit tests of the preload link the files that they test.

$(O)/tests/test-config: $(call objects,obj,lib/preload/base/config.c)
$(O)/tests/test-match: $(call objects,obj,lib/preload/elf/match.c)

# test-shadow runs these on a simulated machine, with their assertions on. Unlike the library's own
# objects, they take the sanitizers.
SIMULATED_SOURCES := $(wildcard lib/preload/calls/*.c) $(addprefix lib/preload/, \
	base/debug.c base/sync.c base/side-stack.S elf/lsda.c encode/packed.c entry/hooks.c entry/slow.c \
	interpose/jumps.c patch/capture.c session/muted.c threads/coroutines.c threads/thread.c \
	$(addprefix state/,deferred.c extension.c registry.c shadow.c shield.c))

$(O)/obj/simulated/%.o: %.c
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(BASE_CFLAGS) $(call pkg_cflags,liburcu) -DTHREADLINE_DEBUG \
		-include tests/unit/shadow/seams.h $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/obj/simulated/%.o: %.S
	$(call say,AS,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) -I. $(CPPFLAGS) $(LIB_USER_FLAGS) -MMD -MP -c -o $@ $<

$(O)/tests/test-shadow: $(call objects,obj/simulated,$(SIMULATED_SOURCES)) \
		$(call objects,obj,tests/unit/test-shadow.c $(wildcard tests/unit/shadow/*.c) \
			lib/format/batch.c lib/format/captured.c)
	$(call link,-lcmocka)

# cmocka 2 deprecates assertions whose replacements cmocka 1.1 lacks.
$(O)/obj/tests/unit/%.o: override CPPFLAGS += -DCMOCKA_DISABLE_DEPRECATION_WARNINGS
