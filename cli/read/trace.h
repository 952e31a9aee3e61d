/* SPDX-License-Identifier: MIT */
/* Reads the CTF traces below a directory into a model. */
#pragma once

#include "cli/model/model.h"

/*
 * Feeds MODEL until the traces end or its sink is done; the caller then calls model_finish().
 * Damage is not an error while something can be read: it gets a warning, once per run.
 * The model knows of a recording that was cut short even if nothing of it can be read.
 * A child process does the parsing, and is gone when this returns.
 */
bool trace_read(const char *directory, struct model *model, GError **error);
