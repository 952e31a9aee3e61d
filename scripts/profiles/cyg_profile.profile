# SPDX-License-Identifier: MIT
desc: Calls as lttng_ust_cyg_profile events, which Trace Compass opens as they are
direct: true
