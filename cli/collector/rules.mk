# SPDX-License-Identifier: MIT
# The collector, a program of its own: the command itself must not be an LTTng application.

COLLECTOR_SOURCES := $(wildcard cli/collector/*.c)
COLLECTOR := $(O)/lib/threadline-collector

cli: $(COLLECTOR)

$(COLLECTOR): $(call objects,obj,$(COLLECTOR_SOURCES)) $(O)/pic/tp/threadline.o $(CLI_ARCHIVE)
	$(call link,$(LIB_LIBS))
