# SPDX-License-Identifier: MIT
# The preload library. It runs inside other people's processes, so it takes flags of its own.

SOVERSION := 0
LIB_PACKAGES := lttng-ust
LIB_CFLAGS = $(BASE_CFLAGS) $(call pkg_cflags,$(LIB_PACKAGES) liburcu) -fPIC -fvisibility=hidden -fno-plt \
	-D_LGPL_SOURCE -DLTTNG_UST_TRACEPOINT_HIDDEN_DEFINITION \
	-DLTTNG_UST_TRACEPOINT_PROVIDER_HIDDEN_DEFINITION $(if $(DEBUG),-DTHREADLINE_DEBUG)
# These come last, since no user's flag may undo them.
LIB_FORCED = -fno-sanitize=all -U_FORTIFY_SOURCE -fno-lto -fno-tree-vectorize
LIB_USER_FLAGS = $(filter-out -finstrument-functions% -fsanitize%,$(CFLAGS))
# Binding now keeps the loader's resolver, and its stack use, out of hooks and signal handlers.
LIB_LDFLAGS = $(filter-out -fsanitize%,$(LDFLAGS)) -shared -pthread \
	-Wl,-z,now,-z,relro,-z,nodelete,-z,defs,--as-needed,-Bsymbolic-functions
LIB_LIBS = $(shell $(PKG_CONFIG) --libs $(LIB_PACKAGES)) -llttng-ust-tracepoint -ldl

LIB_COMMON := $(FORMAT_SOURCES) $(wildcard lib/preload/*/*.[cS] lib/preload/output/spool/*.c)
# The providers come first: constructors run in link order, and ours needs theirs.
LIB_OBJECTS := $(call objects,pic,tp/cyg-profile.c tp/threadline.c $(LIB_COMMON) \
	$(wildcard lib/preload/output/lttng/*.[cS]))
BARE_OBJECTS := $(call objects,pic,$(LIB_COMMON) $(wildcard lib/preload/output/bare/*.c))

lib: $(O)/lib/libthreadline.so
cli: $(O)/lib/libthreadline-bare.so $(O)/lib/tsan.supp

$(O)/pic/%.o: %.c
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LIB_CFLAGS) $(CPPFLAGS) $(LIB_USER_FLAGS) $(LIB_FORCED) -MMD -MP -c -o $@ $<

# A patched call's fast path runs with the program's vector registers live.
$(call objects,pic,lib/preload/entry/patched.c lib/format/batch.c): LIB_FORCED += -mgeneral-regs-only
# These may run before the library is relocated, and on AArch64 the guard is reached by a relocation.
$(call objects,pic,$(addprefix lib/preload/,entry/hooks.c interpose/names.c output/lttng/descriptors.c \
	base/real.c)): LIB_FORCED += -fno-stack-protector

$(O)/pic/%.o: %.S
	$(call say,AS,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) -I. $(CPPFLAGS) $(LIB_USER_FLAGS) -MMD -MP -c -o $@ $<

$(O)/lib/libthreadline.so.$(SOVERSION): $(LIB_OBJECTS) lib/libthreadline.map
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LIB_USER_FLAGS) $(LIB_LDFLAGS) -Wl,-soname,$(@F) \
		-Wl,--version-script=lib/libthreadline.map -o $@ $(LIB_OBJECTS) $(LIB_LIBS)

# What `record` preloads. Its SONAME lets it stand in where a program is linked with -lthreadline.
$(O)/lib/libthreadline-bare.so: $(BARE_OBJECTS) lib/libthreadline.map
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LIB_USER_FLAGS) $(LIB_LDFLAGS) -Wl,-soname,libthreadline.so.$(SOVERSION) \
		-Wl,--version-script=lib/libthreadline.map,--undefined-version -o $@ $(BARE_OBJECTS) -ldl

$(O)/lib/tsan.supp: lib/tsan.supp
	@mkdir -p $(@D)
	$(Q)cp $< $@

$(O)/lib/%.so: $(O)/lib/%.so.$(SOVERSION)
	$(Q)ln -sf $(<F) $@

-include lib/waits/rules.mk
