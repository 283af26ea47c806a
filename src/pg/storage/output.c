/*
 * output.c
 *		Records, framed and then compressed, on their way to a file, a program or the client.
 */
#include "postgres.h"

#include "pg/storage/output.h"

ObsOutput *
obs_output_create(const ObsOutputFormat *format, ObsWriteFunction write, void *stream)
{
	ObsOutput *output = palloc0(sizeof(ObsOutput));

	if (format->compression != OBS_COMPRESSION_NONE)
	{
		output->compressor = obs_compressor_create(format->compression, write, stream);
		write = obs_compressor_write;
		stream = output->compressor;
	}
	obs_frame_writer_init(&output->frames, &format->framing,
						  palloc(obs_frame_writer_size(&format->framing)), write, stream);
	if (format->line_end.last != 0)
		output->frames.line_end = format->line_end;
	return output;
}

void
obs_output_bytes(ObsOutput *output, const uint8 *bytes, size_t size)
{
	obs_frame_writer_flush(&output->frames);
	output->frames.write(output->frames.stream, bytes, size);
	output->frames.written += (int64) size;
}

void
obs_output_finish(ObsOutput *output)
{
	obs_frame_writer_flush(&output->frames);
	if (output->compressor != NULL)
		obs_compressor_finish(output->compressor);
}
