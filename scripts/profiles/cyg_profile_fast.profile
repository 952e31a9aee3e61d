# SPDX-License-Identifier: MIT
desc: Calls at the lowest cost, which is the packed encoding
