# SPDX-License-Identifier: MIT
# The waits library, which is preloaded after libthreadline.so.

WAITS_OBJECTS := $(call objects,pic,$(wildcard lib/waits/*.c) lib/format/events.c lib/format/message.c \
	$(addprefix lib/preload/base/,sync.c $(if $(DEBUG),debug.c config.c)) \
	$(if $(DEBUG),lib/format/units.c))

lib: $(O)/lib/libthreadline-waits.so

# The interposers test arguments that glibc's headers declare never to be NULL.
$(O)/pic/lib/waits/%.o: LIB_FORCED += -fno-delete-null-pointer-checks -fasynchronous-unwind-tables

# The unwinder is a private copy: the shared one takes a mutex that we may be asked to unlock.
$(O)/lib/libthreadline-waits.so.$(SOVERSION): $(WAITS_OBJECTS) lib/waits/libthreadline-waits.map \
		$(O)/lib/libthreadline.so.$(SOVERSION)
	$(call say,LD,$@)
	$(Q)$(CC) $(LIB_USER_FLAGS) $(LIB_LDFLAGS) -static-libgcc -Wl,-soname,$(@F) \
		-Wl,--version-script=lib/waits/libthreadline-waits.map -o $@ $(filter-out %.map,$^) -ldl
