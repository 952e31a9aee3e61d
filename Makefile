# SPDX-License-Identifier: MIT
#
# make           the command and the libraries, under build/
# make lib       the libraries alone; needs only lttng-ust and liburcu
# make unit      build and run the unit tests; scripts/test runs every test
# make install   and install-lib, uninstall and deb: see scripts/rules.mk
#
# V=1 shows the commands, WERROR=1 makes warnings fatal, O=DIR builds elsewhere, and
# DEBUG=1 makes the library assert its invariants.
# A directory with rules of its own keeps them in a rules.mk, included below.

VERSION := 0.1.0

O ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 $(if $(WERROR),-Werror)
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DTHREADLINE_VERSION='"$(VERSION)"' -I. $(WARNINGS)

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' $(1) $(2))
objects = $(patsubst %,$(O)/$(1)/%.o,$(basename $(2)))
pkg_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))
pkg_minor = $(word 2,$(subst ., ,$(shell $(PKG_CONFIG) --modversion $(1))))

.PHONY: all cli lib unit unit-tests clean
.DELETE_ON_ERROR:
.SECONDARY:
all: cli lib

FORMAT_SOURCES := $(wildcard lib/format/*.c)

# The command. Everything but main() goes into an archive that tests and fuzzers link too.
CLI_PACKAGES := glib-2.0 babeltrace2 lttng-ctl libdw libelf yajl yaml-0.1 zlib
# The compiler warns of any use of what a later GLib added.
OLDEST_GLIB := GLIB_VERSION_2_68
CLI_VERSIONS = -DGLIB_VERSION_MIN_REQUIRED=$(OLDEST_GLIB) -DGLIB_VERSION_MAX_ALLOWED=$(OLDEST_GLIB) \
	-DLTTNG_MINOR=$(call pkg_minor,lttng-ctl) -DBABELTRACE_MINOR=$(call pkg_minor,babeltrace2)
CLI_CFLAGS = $(eval CLI_CFLAGS := $(BASE_CFLAGS) $(CLI_VERSIONS) \
	$(call pkg_cflags,$(CLI_PACKAGES)))$(CLI_CFLAGS)
CLI_LIBS = $(shell $(PKG_CONFIG) --libs $(CLI_PACKAGES)) -lcsv -liberty -lZydis -lm -pthread
CLI_SOURCES := $(filter-out cli/collector/% cli/planner/%,$(wildcard cli/*/*.c cli/*/*/*.c)) $(FORMAT_SOURCES)
CLI_OBJECTS := $(call objects,obj,$(CLI_SOURCES))
CLI_ARCHIVE := $(O)/obj/libcli.a

# Links a program from its prerequisites, archives last, with the extra flags $(1).
define link
$(call say,LD,$@)
@mkdir -p $(@D)
$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o,$^) $(filter %.a,$^) $(CLI_LIBS) $(1)
endef

include $(wildcard lib/rules.mk cli/*/rules.mk scripts/rules.mk docs/rules.mk tests/*/rules.mk)

cli: $(O)/bin/threadline

$(O)/obj/%.o: %.c
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CLI_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(CLI_ARCHIVE): $(CLI_OBJECTS)
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(O)/bin/threadline: $(O)/obj/cli/main.o $(CLI_OBJECTS)
	$(call link)

# Each tests/unit/test-NAME.c is one cmocka program.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(O)/tests/%,$(wildcard tests/unit/test-*.c))

$(O)/tests/test-%: $(O)/obj/tests/unit/test-%.o $(CLI_ARCHIVE)
	$(call link,-lcmocka)

unit-tests: $(UNIT_TESTS)

unit: $(UNIT_TESTS)
	$(Q)set -e; for test in $^; do timeout 120 $$test; done

clean:
	rm -rf $(O)

-include $(shell find $(O)/obj $(O)/pic $(O)/tidy -name '*.d' -type f 2>/dev/null)
