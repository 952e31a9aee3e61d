# SPDX-License-Identifier: MIT
desc: "The kernel's scheduler: switches, wake-ups, and the life of each thread"
kernel:
  - sched_switch
  - sched_waking
  - sched_wakeup
  - sched_wakeup_new
  - sched_migrate_task
  - sched_pi_setprio
  - sched_process_fork
  - sched_process_exec
  - sched_process_exit
  - sched_process_free
