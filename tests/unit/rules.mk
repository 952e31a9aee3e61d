# SPDX-License-Identifier: MIT
# Unit tests of the preload link the files that they test.

$(O)/tests/test-config: $(call objects,obj,lib/preload/config.c)
$(O)/tests/test-match: $(call objects,obj,lib/preload/match.c)
