/* SPDX-License-Identifier: MIT */
/* Unpacks gzip as it is read, from a file or a pipe. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct gunzip;

bool gunzip_recognises(const char *bytes, size_t length);

/* NAME stands for the file in messages. */
struct gunzip *gunzip_create(const char *name);
void gunzip_destroy(struct gunzip *gunzip);

/* Whether it has used all the bytes that it was given. */
bool gunzip_is_hungry(const struct gunzip *gunzip);
/* They must stay in place until it is hungry again. */
void gunzip_give(struct gunzip *gunzip, const char *bytes, size_t length);
/* Unpacks into OUT after its first *LENGTH bytes, until it holds SIZE or more input is needed. */
bool gunzip_take(struct gunzip *gunzip, char *out, size_t size, size_t *length, GError **error);
/* At the end of the file. False if that came too early. */
bool gunzip_finish(const struct gunzip *gunzip, GError **error);
