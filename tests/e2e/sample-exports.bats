# SPDX-License-Identifier: MIT
# Samples in the exports, as other people's tools read them.

load helpers
load lttng
load recording
load sampling

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	needs_perf
	build_shares
	mv cpu-shares café
	threadline record --sample -o split ./café split 800
	threadline record --sample -o deep ./café deep 30
	compile calls-and-library.c
	threadline record --sample --skip tiny -o both ./calls-and-library
}

setup() {
	enter_scratch
	ln -s "$BATS_FILE_TMPDIR"/* .
}

check() {
	timeout 60 "$BATS_TEST_DIRNAME/check-export.py" "$@"
}

@test "folded and callgrind count samples, and say so" {
	local all
	all=$(babeltrace2 split | grep -c threadline_sample:sample)
	same "$(samples_with . split)" "$all"
	run -0 threadline export --format callgrind -o callgrind.out split
	contains "$output" "numbers of samples"
	callgrind_annotate --inclusive=yes --auto=no callgrind.out | tr -d , >annotated
	grep -q '^Events recorded: *samples' annotated
	same "$(awk '/PROGRAM TOTALS/ { print $1 }' annotated)" "$all"
	awk '/:heavy / { heavy = $1 } /:light / { light = $1 }
		END { exit !(heavy > 0.7 * (heavy + light) && heavy < 0.8 * (heavy + light)) }' annotated
}

@test "beside calls, folded has the samples only when asked" {
	run -0 threadline export --format folded -o - both
	contains "$output" "--samples exports the samples"
	[[ $output != *library_inner* ]]
	(($(samples_with ';main;mixed;library_entry;library_inner' --samples both) > 250))
	run -2 threadline export --format chrome --samples -o out.json both
	threadline record -o plain true
	run -1 threadline export --format folded --samples -o out plain
	contains "$output" "record with --sample"
}

@test "chrome draws samples on a row of their own, which is not imported as calls" {
	threadline export --format chrome -o out.json split
	check chrome out.json | holds '.rows | map(.name) == ["café", "café (sampled)"] and
		.[0].stacks == {} and (.[1].stacks | keys | any(test("^_start;.*;main;split;heavy$")))'
	holds '[.traceEvents[] | select(.ph == "X")] | all(.cat == "sampled_stack") and
		(def time(name): map(select(.name == name) | .dur) | add;
		time("heavy") / (time("heavy") + time("light")) - 0.75 | fabs < 0.05)' <out.json

	threadline export --format chrome -o out.json both
	check chrome out.json | holds '.rows[0].stacks == { main: 1, "main;mixed": 1 }'
	threadline import -o again out.json
	threadline report --json again | holds '[.functions[].name] | sort == ["main", "mixed"]'

	threadline export --format chrome -o out.json deep
	check chrome out.json | holds '.rows[1].stacks | has("[unknown callers];descend")'
}

@test "ctf gives the Flame Chart a row of samples, and reads back as samples" {
	threadline export --format ctf -o compass both
	check flame-chart compass | holds 'to_entries | length == 2 and
		(.[0].key | test("^calls-and-libra \\(sampled\\)-[0-9]+$")) and
		(.[0].value | keys | any(endswith(";main;mixed;library_entry;library_inner"))) and
		.[1].value == { main: 1, "main;mixed": 1 }'
	local trace
	for trace in both split deep; do
		threadline export --format ctf -o compass "$trace"
		check flame-chart compass >rows
		diff <(threadline export --format folded --samples -o - "$trace" | sort) \
			<(threadline export --format folded --samples -o - compass | sort)
		same "$(threadline report --json compass | jq -c '[.calls, .samples, .overhead_samples]')" \
			"$(threadline report --json "$trace" | jq -c '[.calls, .samples, .overhead_samples]')"
	done
	holds 'keys[0] | startswith("café (sampled)")' <rows
}

@test "a selection and --min-duration apply to the rows of samples" {
	threadline export --format ctf --function light -o compass split
	check flame-chart compass | holds '.[] | keys | all(startswith("light"))'
	threadline export --format ctf --min-duration 1000s -o compass both
	run -1 check flame-chart compass
	contains "$output" "there are no calls"
	sampled '.library_inner.samples > 250' compass
	threadline export --format chrome --since 300ms --until 500ms -o out.json split
	holds '[.traceEvents[] | select(.ph == "X")] | length > 0 and
		all(.ts >= 300000 and .ts + .dur < 500001)' <out.json
}
