# SPDX-License-Identifier: MIT
# Prints each circle of more than `most` object files that all reach each other through symbols.
#
# Usage: nm --portability --print-file-name --extern-only OBJECT... | awk -v most=N -f ...

{
	object = substr($1, 1, length($1) - 1)
	objects[object] = 1
	if ($3 == "U")
		uses[object, $2] = 1
	else
		definers[$2] = definers[$2] " " object
}

END {
	for (use in uses) {
		split(use, parts, SUBSEP)
		for (i = split(definers[parts[2]], found); i > 0; i--)
			reaches[parts[1], found[i]] = 1
	}
	for (via in objects)
		for (from in objects)
			if ((from, via) in reaches)
				for (to in objects)
					if ((via, to) in reaches)
						reaches[from, to] = 1
	for (first in objects) {
		size = 0
		members = ""
		for (other in objects) {
			if (!(other in seen) && (first, other) in reaches && (other, first) in reaches) {
				seen[other] = 1
				size++
				members = members "\n  " other
			}
		}
		if (size > most) {
			print size " files call each other in a circle:" members
			failed = 1
		}
	}
	if (NR == 0)
		print "no object files"
	exit failed || NR == 0
}
