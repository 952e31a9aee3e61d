# SPDX-License-Identifier: MIT
# Profiles, --dry-run and the threadline-session script.
# shellcheck disable=SC2030,SC2031 # each test reads the output of its own run

load helpers
load lttng
load recording

setup() {
	enter_scratch
	export HOME=$PWD/home XDG_CONFIG_HOME=$PWD/home/.config
	mkdir -p profiles home/.lttng-utils/profiles home/.config/threadline/profiles
	compile steps.c
}

@test "the names of lttng-utils' profiles work" {
	run -0 threadline record --list-profiles
	for name in kernel sched interrupt timer network disk mm statedump_k libc cyg_profile \
		cyg_profile_fast default; do
		contains "$output" "  $name "
		threadline record -n -p "$name" true >script
		grep -q 'enable-event' script
		sh -n script
	done
	threadline record --list-profile kernel | grep -q "'sched_switch'"
	threadline record -p cyg_profile -o direct ./steps 3
	same "$(babeltrace2 direct | grep -c func_entry)" 4
	threadline record -p cyg_profile_fast --name fast ./steps 3
	same "$(calls_of step fast.trace)" 3
}

@test "a profile in lttng-utils' form loads from its folders, and no call counts twice" {
	cat >home/.lttng-utils/profiles/mine.profile <<-'END'
		desc:
		    Calls, the stock way
		includes:
		    - other
		ust:
		    - lttng_ust_cyg_profile*
		jul:
		    - org.example.*
		preload:
		    - liblttng-ust-cyg-profile.so.1
	END
	printf 'ust:\n    - lttng_ust_statedump*\nkernel:\n' >profiles/other.profile
	threadline record -p mine ./steps 5
	babeltrace2 threadline.trace | grep -q lttng_ust_statedump:bin_info
	same "$(calls_of step)" 5
}

@test "a user's profile overrides a bundled one, and an option overrides both" {
	echo 'max-depth: 1' >home/.config/threadline/profiles/default.profile
	echo 'skip: [main]' >profiles/libc.profile
	threadline record ./steps 5
	same "$(calls_of main) $(calls_of step)" "1 0"
	threadline record --max-depth 2 ./steps 5
	same "$(calls_of step)" 5
	threadline record -p libc ./steps 5
	same "$(calls_of main) $(calls_of step)" "0 5"
}

@test "a user with neither HOME nor an account records without a warning" {
	((EUID == 0)) || skip "only root can become a user who has no account"
	compile steps.c
	become_ordinary_user
	chown -R 54321 .
	# shellcheck disable=SC2034 # for as_user
	AS_USER=(setpriv --reuid=54321 --regid=54321 --clear-groups env -i "PATH=$PATH")
	run -0 threadline record ./steps 10
	[[ ${output,,} != *warning* ]]
	same "$(calls_of step)" 10
}

@test "the current directory cannot supply the default profile" {
	echo 'preload: [planted.so]' >profiles/default.profile
	run -0 threadline record -n true
	[[ $output != *planted* ]]
}

@test "a profile sets contexts and buffer sizes" {
	printf 'contexts: [pthread_id]\nbuffer-size: 64K\n' >small.profile
	threadline record -p ./small.profile ./steps 5000
	babeltrace2 threadline.trace | grep -q 'pthread_id = '
	threadline record -n -p small.profile true | grep -q -e '--subbuf-size=8192 --num-subbuf=8'
}

@test "a profile is the same however it was saved" {
	local text=$'ust:\n  - a:b\n  - c\nmax-depth: 3\n' expected
	printf %s "$text" >p.profile
	expected=$(threadline record --list-profile p.profile)
	contains "$expected" "'a:b'"
	for form in "${text//$'\n'/$'\r\n'}" $'\xef\xbb\xbf'"$text" "${text// /$'\xc2\xa0'}" \
		$'UST: a:b, c\nmax_depth: "3"'; do
		printf %s "$form" >p.profile
		same "$(threadline record --list-profile p.profile)" "$expected"
	done
	iconv -t UTF-16 <<<"$text" >p.profile
	same "$(threadline record --list-profile p.profile)" "$expected"
}

# refused TEXT MESSAGE
refused() {
	printf '%b' "$1" >profiles/bad.profile
	run -125 threadline record -p bad touch ran
	contains "$output" "$2"
	[[ ! -e ran ]]
}

@test "a mistake in a profile is named with its file and line" {
	refused 'desc: x\nusts:\n  - a\n' "profiles/bad.profile:2: unknown key 'usts'"
	refused 'includes:\n  - sched\n  - absent\n' "bad.profile:3: there is no profile 'absent'"
	printf '\nincludes: [bad]\n' >profiles/loop.profile
	refused 'includes: [loop]\n' "loop.profile:2: including 'bad' makes a cycle"
	refused '\n\ncontexts: [vtid, tdi]\n' "bad.profile:3: contexts: 'tdi' is not"
	refused 'buffer-size: large\n' "bad.profile:1: buffer-size"
	refused 'ust: [a]\nust: [b]\n' "bad.profile:2: 'ust' is given twice"
	refused 'ust:\n\t- a\n' "bad.profile:2: this is not YAML"
	refused 'ust:\n  - a: b\n' "bad.profile:2: expected a plain value"
	run -125 threadline record -p absent true
	contains "$output" "--list-profiles"
}

@test "the program's own tracepoints show inside the calls where they happened" {
	compile own-events.c -llttng-ust
	threadline record -e 'lttng_ust_tracef:*' -p libc ./own-events
	threadline replay | sed -n '/announce/,$p' >inside
	grep -q 'order 42 shipped' inside
	grep -q 'malloc.*12345' inside
}

@test "--all records every user-space event, with or without the kernel" {
	compile own-events.c -llttng-ust
	threadline record --all ./own-events
	babeltrace2 threadline.trace | grep -q 'order 42 shipped'
	same "$(calls_of announce)" 1
}

no_session_is_left() {
	run -0 lttng --no-sessiond list
	[[ $output != *threadline-[0-9]* ]]
}

@test "--dry-run prints a script that records, whatever the names hold" {
	start_daemon
	# shellcheck disable=SC2016 # it must reach the program as it is
	local odd='it'\''s $(touch injected) "odd" *'
	mv steps "$odd"
	threadline record -n -o "$odd.trace" --skip "$odd" "./$odd" 12 3 "$odd" >script
	[[ ! -e $odd.trace ]]
	shellcheck --exclude=SC2016 script
	run -3 --separate-stderr timeout 60 sh script
	same "$output" "done"
	same "$(calls_of step "$odd.trace")" 12
	[[ ! -e injected ]]
	no_session_is_left
	run -125 timeout 60 sh script
}

@test "the scripts of other kinds of recording run too" {
	start_daemon
	threadline record -n --direct -o direct ./steps 4 | timeout 60 sh
	same "$(babeltrace2 direct | grep -c func_entry)" 5
	threadline record -n --flight 1M --trigger-slow 'step:1s' -o flight ./steps 4 | timeout 60 sh
	same "$(calls_of step flight)" 4
	contains "$(threadline record -n --duration 1s ./steps)" "# --duration is left out"
}

@test "threadline-session records with lttng-tools alone" {
	start_daemon
	local session=(timeout 60 "$ROOT/scripts/threadline-session" -l "$LIBRARY")
	run -5 --separate-stderr "${session[@]}" -o packed ./steps 1000 5
	same "$output" "done"
	same "$(calls_of step packed)" 1000
	"${session[@]}" -d -o direct ./steps 3
	same "$(babeltrace2 direct | grep -c func_entry)" 4
	run -125 "${session[@]}" -o packed ./steps
	no_session_is_left
}
