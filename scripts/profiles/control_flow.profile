# SPDX-License-Identifier: MIT
desc: "What --kernel adds: enough for Control Flow, the critical path and user or system state"
includes:
  - sched
  - interrupt
kernel:
  - syscall
  - timer_hrtimer_expire_entry
  - timer_hrtimer_expire_exit
  - lttng_statedump_start
  - lttng_statedump_process_state
  - lttng_statedump_interrupt
  - lttng_statedump_end
