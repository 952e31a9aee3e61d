/* SPDX-License-Identifier: MIT */
/* zlib's inflate(), over files that hold several gzip members, as cat and Chrome make them. */
#include "cli/read/text/gunzip.h"

#include "cli/util/error.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct gunzip {
	const char *name;
	z_stream stream;
	bool in_member;
	bool is_hungry;
};

bool gunzip_recognises(const char *bytes, size_t length)
{
	return length >= 2 && bytes[0] == '\x1f' && bytes[1] == '\x8b';
}

struct gunzip *gunzip_create(const char *name)
{
	struct gunzip *gunzip = g_new0(struct gunzip, 1);

	gunzip->name = name;
	/* If this fails, so does inflate(). */
	inflateInit2(&gunzip->stream, GZIP_WINDOW_BITS);
	return gunzip;
}

void gunzip_destroy(struct gunzip *gunzip)
{
	inflateEnd(&gunzip->stream);
	g_free(gunzip);
}

bool gunzip_is_hungry(const struct gunzip *gunzip)
{
	return gunzip->is_hungry;
}

void gunzip_give(struct gunzip *gunzip, const char *bytes, size_t length)
{
	gunzip->stream.next_in = (const Bytef *) bytes;
	gunzip->stream.avail_in = length;
	gunzip->is_hungry = false;
}

bool gunzip_take(struct gunzip *gunzip, char *out, size_t size, size_t *length, GError **error)
{
	z_stream *stream = &gunzip->stream;

	stream->next_out = (Bytef *) out + *length;
	stream->avail_out = size - *length;
	while (stream->avail_out > 0 && !gunzip->is_hungry) {
		/* Like gzip, this passes over the zeros with which a file was padded. */
		for (; !gunzip->in_member && stream->avail_in && !*stream->next_in;
		     stream->next_in++)
			stream->avail_in--;
		gunzip->in_member |= stream->avail_in > 0;

		int status = inflate(stream, Z_NO_FLUSH);

		if (status == Z_STREAM_END) {
			gunzip->in_member = false;
			inflateReset(stream);
		} else if (status != Z_OK && status != Z_BUF_ERROR) {
			return fail(error, "%s is a damaged gzip file: %s", gunzip->name,
				    stream->msg ? stream->msg : zError(status));
		}
		gunzip->is_hungry = status == Z_BUF_ERROR;
	}
	*length = size - stream->avail_out;
	return true;
}

bool gunzip_finish(const struct gunzip *gunzip, GError **error)
{
	return !gunzip->in_member ||
	       fail(error,
		    "%s is a gzip file that is cut short; for the part that is there, pipe it "
		    "through zcat and import '-' with --lenient",
		    gunzip->name);
}
