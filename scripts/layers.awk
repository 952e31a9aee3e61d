# SPDX-License-Identifier: MIT
# Checks the includes of sources against the order of the layers.
#
# Usage: awk -f scripts/layers.awk scripts/layers SOURCE...

function folder_of(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}

NR == FNR && /^#/ { next }

NR == FNR {
	if (NF == 0)
		count = 0
	for (i = 1; i <= NF; i++) {
		may_include[$i, $i] = 1
		for (j = 0; j < count; j++)
			may_include[$i, above[j]] = 1
	}
	for (i = 1; i <= NF; i++)
		above[count++] = $i
	next
}

FNR == 1 {
	folder = folder_of(FILENAME)
	if (!((folder, folder) in may_include)) {
		print FILENAME ": " folder " is not in scripts/layers"
		failed = 1
	}
}

/^#include "/ {
	split($0, parts, "\"")
	if (!((folder, folder_of(parts[2])) in may_include)) {
		print FILENAME ":" FNR ": " folder " may not include " parts[2]
		failed = 1
	}
}

END { exit failed }
