# SPDX-License-Identifier: MIT
desc: The kernel's timers
kernel:
  - timer_hrtimer_*
  - timer_init
  - timer_start
  - timer_cancel
  - timer_expire_*
