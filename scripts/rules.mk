# SPDX-License-Identifier: MIT
# make install       under $(DESTDIR)$(PREFIX); install-lib is the part that needs only `make lib`
# make uninstall     removes either
# make deb           a Debian package, in $(O)
# make tidy          clang-tidy on what has changed; scripts/lint runs it

# The command finds the rest from its own place, so the layout below PREFIX is fixed.
PREFIX ?= /usr/local
INSTALL ?= install
target = "$(DESTDIR)$(PREFIX)/$(strip $(1))"

# A library is whatever has a list of exports.
LIBRARY_MAPS := $(wildcard lib/*.map lib/*/*.map)
LIBRARIES := $(notdir $(LIBRARY_MAPS:.map=.so))
MAN_PAGES := $(patsubst docs/man/%.scd,$(O)/man/%,$(wildcard docs/man/*.scd))

# The files of each directory below PREFIX, apart from the libraries.
FILES_bin := $(O)/bin/threadline
FILES_lib/threadline := $(O)/lib/libthreadline-consumerd.so $(O)/lib/libthreadline-bare.so $(COLLECTOR) \
	$(PLANNER) $(O)/lib/tsan.supp $(O)/lib/threadline-trial
FILES_share/bash-completion/completions := scripts/completion/threadline
FILES_share/doc/threadline := $(wildcard README.md LICENSE)
FILES_share/doc/threadline/docs := $(wildcard docs/*.md)
FILES_share/doc/threadline/docs/examples := $(wildcard docs/examples/*)
FILES_share/doc/threadline/docs/images := $(wildcard docs/images/*)
FILES_share/man/man1 := $(filter %.1,$(MAN_PAGES))
FILES_share/man/man7 := $(filter %.7,$(MAN_PAGES))
FILES_share/threadline/profiles := $(wildcard scripts/profiles/*.profile)
FILES_share/threadline/tracecompass := $(wildcard scripts/tracecompass/*.xml)
INSTALL_DIRECTORIES := $(sort $(patsubst FILES_%,%,$(filter FILES_%,$(.VARIABLES))))

# These hold nothing but our files. Each comes before its parent.
OWN_DIRECTORIES := lib/threadline $(addprefix share/threadline,/profiles /tracecompass /) \
	$(addprefix share/doc/threadline,/docs/examples /docs/images /docs /)

define install_directory
$(call say,INSTALL,$(call target,$(1)))
$(Q)umask 022 && mkdir -p $(call target,$(1))
$(Q)$(INSTALL) -m $(if $(filter bin lib/threadline,$(1)),755,644) $(FILES_$(1)) $(call target,$(1))

endef

define install_library
$(call say,INSTALL,$(call target,lib/$(1)))
$(Q)$(INSTALL) -m 644 $(O)/lib/$(1).$(SOVERSION) $(call target,lib/$(1).$(VERSION))
$(Q)ln -sf $(1).$(VERSION) $(call target,lib/$(1).$(SOVERSION))
$(Q)ln -sf $(1).$(SOVERSION) $(call target,lib/$(1))

endef

# A staged tree is the packager's to announce, and only root can.
update_loader_cache = $(if $(DESTDIR),,$(Q)[ "$$(id -u)" != 0 ] || ! command -v ldconfig >/dev/null || ldconfig)

.PHONY: man install install-lib uninstall deb tidy
man: $(MAN_PAGES)

# The options that all reading commands share are written once.
$(O)/man/%: docs/man/%.scd docs/man/reading-options.inc
	$(call say,SCDOC,$<)
	@mkdir -p $(@D)
	$(Q)sed -e '1s/$$/ "Threadline $(VERSION)"/' \
		-e '/^; reading options$$/r docs/man/reading-options.inc' $< | scdoc >$@

install: install-lib cli man
	$(foreach name,$(INSTALL_DIRECTORIES),$(if $(FILES_$(name)),$(call install_directory,$(name))))

install-lib: lib
	$(Q)umask 022 && mkdir -p $(call target,bin) $(call target,lib/pkgconfig)
	$(foreach name,$(LIBRARIES),$(call install_library,$(name)))
	$(Q)$(INSTALL) -m 755 scripts/threadline-session $(call target,bin)
	$(Q)sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' scripts/threadline.pc.in \
		>$(call target,lib/pkgconfig/threadline.pc)
	$(Q)chmod 644 $(call target,lib/pkgconfig/threadline.pc)
	$(update_loader_cache)

uninstall:
	$(Q)rm -f $(call target,bin/threadline-session) $(call target,lib/pkgconfig/threadline.pc) \
		$(foreach name,$(LIBRARIES) $(LIBRARIES:=.$(SOVERSION)) $(LIBRARIES:=.$(VERSION)), \
			$(call target,lib/$(name)))
	$(Q)rm -f $(foreach name,$(INSTALL_DIRECTORIES), \
		$(foreach file,$(FILES_$(name)),$(call target,$(name)/$(notdir $(file)))))
	$(Q)rmdir $(foreach name,$(OWN_DIRECTORIES),$(call target,$(name))) 2>/dev/null || true
	$(update_loader_cache)

deb: all man
	$(Q)rm -rf $(O)/deb
	$(Q)$(MAKE) --silent V=1 install DESTDIR=$(abspath $(O))/deb/debian/threadline PREFIX=/usr
	$(Q)scripts/make-deb $(O)/deb $(VERSION) $(O)

# With its default budget the analyzer takes ten times as long. Without _LGPL_SOURCE, it is not led
# into lttng-ust's inline RCU, whose thread-local state it cannot follow.
TIDY_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=10000 -U_LGPL_SOURCE
# Generated sources, providers and programs to trace are left to the compiler's warnings.
TIDY_SOURCES := $(filter-out tests/programs/%,$(wildcard cli/*.c cli/*/*.c cli/*/*/*.c lib/*/*.c \
	lib/*/*/*.c lib/*/*/*/*.c tests/*/*.c tests/unit/*/*.c docs/examples/*.c))

tidy: $(patsubst %.c,$(O)/tidy/%.ok,$(TIDY_SOURCES))

$(O)/tidy/%.ok: %.c .clang-tidy
	$(call say,TIDY,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(tidy_cflags) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $< -- $(tidy_cflags) $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

tidy_cflags = $(if $(filter lib/%,$<),$(LIB_CFLAGS),$(CLI_CFLAGS))
