/*
 * compress.c
 *		Bytes into gzip members or zstd frames.
 */
#include "postgres.h"

#include <zlib.h>
#include <zstd.h>

#include "pg/storage/compress.h"

#define OUTPUT_SIZE (64 * 1024)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define GZIP_MEMORY_LEVEL 8

struct ObsCompressor
{
	ObsCompression method;
	ObsWriteFunction write;
	void *stream;

	z_stream gzip;
	ZSTD_CCtx *zstd;
	MemoryContextCallback releaser;

	size_t filled;
	uint8 output[OUTPUT_SIZE];
};

static void
free_library_state(void *compressor)
{
	ObsCompressor *self = compressor;

	deflateEnd(&self->gzip);
	ZSTD_freeCCtx(self->zstd);
}

ObsCompressor *
obs_compressor_create(ObsCompression method, ObsWriteFunction write, void *stream)
{
	ObsCompressor *self = palloc0(sizeof(ObsCompressor));
	bool failed;

	self->method = method;
	self->write = write;
	self->stream = stream;
	self->releaser = (MemoryContextCallback){.func = free_library_state, .arg = self};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &self->releaser);

	if (method == OBS_COMPRESSION_GZIP)
		failed = deflateInit2(&self->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
							  GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
	else
		failed = (self->zstd = ZSTD_createCCtx()) == NULL ||
				 ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1));
	if (failed)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	return self;
}

/* Each step fills what it can of the output, and returns true when there is no more to do. */
static bool
gzip_step(ObsCompressor *self, ZSTD_inBuffer *input, bool finish)
{
	z_stream *gzip = &self->gzip;

	gzip->next_in = (Bytef *) input->src + input->pos;
	gzip->avail_in = input->size - input->pos;
	gzip->next_out = self->output + self->filled;
	gzip->avail_out = OUTPUT_SIZE - self->filled;

	int result = deflate(gzip, finish ? Z_FINISH : Z_NO_FLUSH);

	if (result == Z_STREAM_ERROR)
		elog(ERROR, "could not compress with gzip: %s", zError(result));
	input->pos = input->size - gzip->avail_in;
	self->filled = OUTPUT_SIZE - gzip->avail_out;
	if (result == Z_STREAM_END)
		deflateReset(gzip);
	return finish ? result == Z_STREAM_END : input->pos == input->size;
}

static bool
zstd_step(ObsCompressor *self, ZSTD_inBuffer *input, bool finish)
{
	ZSTD_outBuffer output = {self->output, OUTPUT_SIZE, self->filled};
	size_t left =
		ZSTD_compressStream2(self->zstd, &output, input, finish ? ZSTD_e_end : ZSTD_e_continue);

	if (ZSTD_isError(left))
		elog(ERROR, "could not compress with zstd: %s", ZSTD_getErrorName(left));
	self->filled = output.pos;
	return finish ? left == 0 : input->pos == input->size;
}

static void
run(ObsCompressor *self, const uint8 *bytes, size_t size, bool finish)
{
	ZSTD_inBuffer input = {bytes, size, 0};
	bool done;

	do
	{
		done = self->method == OBS_COMPRESSION_GZIP ? gzip_step(self, &input, finish)
													: zstd_step(self, &input, finish);
		if (self->filled == OUTPUT_SIZE || (finish && self->filled > 0))
		{
			self->write(self->stream, self->output, self->filled);
			self->filled = 0;
		}
	} while (!done);
}

void
obs_compressor_write(void *compressor, const uint8_t *bytes, size_t size)
{
	run(compressor, bytes, size, false);
}

void
obs_compressor_finish(ObsCompressor *self)
{
	run(self, (const uint8 *) "", 0, true);
}
