/*
 * decompress.c
 *		A gzip or zstd stream as a stream of its contents.
 */
#include "postgres.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "miscadmin.h"

#include "pg/storage/decompress.h"
#include "pg/storage/file.h"

#define INPUT_SIZE (64 * 1024)

/* As zstd's own tool allows by default. The window is the only memory that the input decides. */
#define ZSTD_WINDOW_LOG 27

struct ObsDecompressor
{
	ObsCompression method;
	ObsReadFunction read;
	void *stream;
	const char *name;
	int64 offset;	 /* in the compressed stream */
	bool unfinished; /* within a member or frame */

	bool has_data; /* something has been decompressed */
	bool padded;   /* zero bytes have followed a member or frame */
	z_stream gzip;
	ZSTD_DStream *zstd;
	MemoryContextCallback releaser;

	size_t used;
	size_t filled;
	uint8 input[INPUT_SIZE];
};

static bool
ends_with(const char *name, const char *ending)
{
	return name && strlen(name) >= strlen(ending) &&
		   pg_strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}

ObsCompression
obs_compression_resolve(ObsCompression option, const char *name)
{
	if (option != OBS_COMPRESSION_BY_NAME)
		return option;
	if (ends_with(name, ".gz"))
		return OBS_COMPRESSION_GZIP;
	return ends_with(name, ".zst") ? OBS_COMPRESSION_ZSTD : OBS_COMPRESSION_NONE;
}

static void
release(void *arg)
{
	ObsDecompressor *self = arg;

	if (self->method == OBS_COMPRESSION_GZIP)
		inflateEnd(&self->gzip);
	else
		ZSTD_freeDStream(self->zstd);
}

ObsDecompressor *
obs_decompressor_create(ObsCompression method, ObsReadFunction read, void *stream, const char *name)
{
	ObsDecompressor *self = palloc(sizeof(ObsDecompressor));
	bool ready;

	memset(self, 0, offsetof(ObsDecompressor, input));
	self->method = method;
	self->read = read;
	self->stream = stream;
	self->name = name;
	self->releaser.func = release;
	self->releaser.arg = self;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &self->releaser);

	if (method == OBS_COMPRESSION_GZIP)
		ready = inflateInit2(&self->gzip, 16 + MAX_WBITS) == Z_OK;
	else
	{
		self->zstd = ZSTD_createDStream();
		ready =
			self->zstd != NULL &&
			!ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG));
	}
	if (!ready)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	return self;
}

static void
report(const ObsDecompressor *self, const char *cause, const char *hint)
{
	const char *method = self->method == OBS_COMPRESSION_GZIP ? "gzip" : "zstd";

	ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					self->name ? errmsg("could not decompress %s file \"%s\": %s", method,
										obs_file_label(self->name), cause)
							   : errmsg("could not decompress %s input: %s", method, cause),
					errhint("%s", hint)));
}

/* Read as it is, a file that has begun to decompress would give nonsense. */
static void
report_damage(const ObsDecompressor *self, const char *cause)
{
	bool gzip = self->method == OBS_COMPRESSION_GZIP;
	bool has_magic =
		self->filled >= 2 && memcmp(self->input, gzip ? "\x1F\x8B" : "\x28\xB5", 2) == 0;

	report(self, cause,
		   self->has_data || has_magic || self->filled == 0
			   ? "The file is damaged. Transfer it again, in binary."
			   : "If the file is not compressed in this way, set the option compression.");
}

/* Passes over zero bytes where a member or frame would begin. */
static void
skip_padding(ObsDecompressor *self)
{
	for (; self->used < self->filled && self->input[self->used] == 0; self->used++)
		self->padded = true;

	/* gunzip would leave the rest out, so nobody can have meant it to be read. */
	if (self->padded && self->used < self->filled)
		report_damage(self, "data follows the zero bytes at its end");
}

bool
obs_decompressor_met_padding(const ObsDecompressor *self)
{
	return self->padded;
}

static size_t
inflate_some(ObsDecompressor *self, uint8 *buffer, size_t size)
{
	z_stream *gzip = &self->gzip;

	gzip->next_in = self->input + self->used;
	gzip->avail_in = self->filled - self->used;
	gzip->next_out = buffer;
	gzip->avail_out = size;

	int result = inflate(gzip, Z_NO_FLUSH);

	if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		report_damage(self, gzip->msg ? gzip->msg : zError(result));
	self->used = self->filled - gzip->avail_in;
	self->unfinished = result != Z_STREAM_END;
	if (!self->unfinished)
		inflateReset(gzip);
	return size - gzip->avail_out;
}

static size_t
unzstd_some(ObsDecompressor *self, uint8 *buffer, size_t size)
{
	ZSTD_inBuffer in = {self->input, self->filled, self->used};
	ZSTD_outBuffer out = {buffer, size, 0};
	size_t result = ZSTD_decompressStream(self->zstd, &out, &in);

	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		report(self, "its window is larger than the limit of 128 MiB",
			   "Compress it again without --long, or with --long=27, or unpack it first.");
	if (ZSTD_isError(result))
		report_damage(self, ZSTD_getErrorName(result));
	self->used = in.pos;
	self->unfinished = result != 0;
	return out.pos;
}

size_t
obs_decompressor_read(void *decompressor, int64_t offset, uint8_t *buffer, size_t size)
{
	ObsDecompressor *self = decompressor;

	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		if (self->used == self->filled)
		{
			self->filled = self->read(self->stream, self->offset, self->input, INPUT_SIZE);
			self->offset += (int64) self->filled;
			self->used = 0;
		}
		if (self->offset == 0)
			report(
				self, "it has no bytes at all",
				"Even an empty file has some when it is compressed, so the transfer has failed.");
		if (self->filled == 0 && !self->unfinished)
			return 0;
		if (!self->unfinished && self->offset - (int64) (self->filled - self->used) > 0)
		{
			skip_padding(self);
			if (self->padded)
				continue;
		}

		size_t count = self->method == OBS_COMPRESSION_GZIP ? inflate_some(self, buffer, size)
															: unzstd_some(self, buffer, size);

		self->has_data |= count > 0;
		if (count > 0)
			return count;
		if (self->filled == 0 && self->unfinished)
			report_damage(self, "it is cut short");
	}
}
