# SPDX-License-Identifier: MIT
# The log of a simulated cluster, as CSV for `threadline import`: PROCESSES processes take turns on
# CORES cores. Each was started by an earlier one, and sends a message in each of its four turns.
# Usage: awk -v PROCESSES=5000 -v CORES=64 -f cluster.awk

function row(time, event, name, to) {
	printf "%d,%s,%s,%d,%d,node-%d,%s,%d,%s\n", time, event, name, id, id, id,
		(id > 1 ? int((id + 2) / 4) : ""), core, to
}

BEGIN {
	srand(1)
	split("route reduce compact gossip", steps)
	print "time_us,event,function,tid,pid,name,ptid,cpu,to"
	# Every process has its turn at about the time of its neighbours', four times over.
	for (first = 1; first <= PROCESSES; first += 8 * CORES) {
		for (turn = 1; turn <= 4; turn++) {
			for (id = first; id < first + 8 * CORES && id <= PROCESSES; id++) {
				core = (id + 7 * turn) % CORES
				start = (free[core] > done[id] ? free[core] : done[id]) + 20 + int(rand() * 200)
				span = 200 + int(rand() * 800)
				row(start, "enter", "handle")
				row(start + int(span * 0.1), "enter", steps[1 + int(rand() * 4)])
				row(start + int(span * 0.7), "message", "", (id + int(rand() * 8)) % PROCESSES + 1)
				row(start + int(span * 0.8), "exit", "")
				row(start + span, "exit", "handle")
				free[core] = done[id] = start + span
			}
		}
	}
}
