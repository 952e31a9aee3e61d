# SPDX-License-Identifier: MIT
# make screenshot   records an example and redraws docs/images/view.png; needs Node and Chromium

.PHONY: screenshot
screenshot: all
	$(call say,CC,tests/programs/thumbnails.c)
	@mkdir -p $(O)/screenshot
	$(Q)$(CC) -g -D_GNU_SOURCE -pthread -finstrument-functions -ffile-prefix-map=$(CURDIR)=. \
		-o $(O)/screenshot/thumbnails tests/programs/thumbnails.c
	$(Q)$(O)/bin/threadline record --waits --sched -o $(O)/screenshot/trace \
		$(O)/screenshot/thumbnails
	$(Q)$(O)/bin/threadline view --title thumbnails -o $(O)/screenshot/page.html \
		$(O)/screenshot/trace
	$(Q)tests/view/install-tools
	$(call say,PNG,docs/images/view.png)
	$(Q)node tests/view/screenshot.js $(O)/screenshot/page.html docs/images/view.png
