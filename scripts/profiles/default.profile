# SPDX-License-Identifier: MIT
desc: Threads and calls, packed; used when no profile is named
