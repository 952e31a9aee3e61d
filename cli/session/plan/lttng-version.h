/* SPDX-License-Identifier: MIT */
/*
 * What differs between the releases of LTTng. The release is that of the liblttng-ctl which the
 * command is built with, as that library talks only to a session daemon of its own release.
 */
#pragma once

#include <glib.h>
#include <lttng/ust-abi.h>

#define LTTNG_RELEASE "2." G_STRINGIFY(LTTNG_MINOR)

/* LTTNG_RUNDIR, LTTNG_UST_CTL_PATH and LTTNG_UST_APP_PATH. */
#define LTTNG_HAS_PATH_VARIABLES (LTTNG_MINOR >= 14)
/* Sessions write CTF 2 unless they are asked for 1.8. */
#define LTTNG_HAS_TRACE_FORMATS (LTTNG_MINOR >= 15)
/* Enabling a channel named "metadata" configures LTTng's own. Later releases answer with an error.
 */
#define LTTNG_HAS_METADATA_CHANNEL (LTTNG_MINOR < 14)

/* These names end in the oldest major version of its protocol that lttng-ust speaks. */
#define PROTOCOL_SUFFIX G_STRINGIFY(LTTNG_UST_ABI_MAJOR_VERSION_OLDEST_COMPATIBLE)
#define APPLICATION_SOCKET "lttng-ust-sock-" PROTOCOL_SUFFIX
#define APPLICATION_FUTEX "lttng-ust-wait-" PROTOCOL_SUFFIX

/* With this, an application registers with the daemon in that directory and with no other. */
#define APPLICATION_PATH_VARIABLE "LTTNG_UST_APP_PATH"
