/*
 * Times the pglz in PostgreSQL's libpgcommon.a, for PglzSpeed.java.
 *
 *   pglz_speed default|always BLOCKS SECONDS < blocks of 8 KiB
 *
 * Prints the bytes stored, then the raw bytes per CPU second when encoding and when decoding.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* All that this header needs of c.h, which compiles only against the libc that built the package. */
#define PGDLLIMPORT
typedef int32_t int32;
#include "common/pg_lzcompress.h"

enum { BLOCK_SIZE = 8192 };

static struct Block {
  char raw[BLOCK_SIZE];
  char stream[PGLZ_MAX_OUTPUT(BLOCK_SIZE)];
  int32 stream_length;
} *blocks;
static int block_count;
static const PGLZ_Strategy *strategy;

static long encode_all(void) {
  for (struct Block *block = blocks; block < blocks + block_count; block++) {
    block->stream_length = pglz_compress(block->raw, BLOCK_SIZE, block->stream, strategy);
  }
  return (long) block_count * BLOCK_SIZE;
}

static long decode_all(void) {
  static char target[BLOCK_SIZE];
  long decoded = 0;
  for (struct Block *block = blocks; block < blocks + block_count; block++) {
    if (block->stream_length >= 0) {
      decoded += pglz_decompress(block->stream, block->stream_length, target, BLOCK_SIZE, true);
    }
  }
  return decoded;
}

static double bytes_per_second(long (*pass)(void), double seconds) {
  clock_t start = clock();
  double bytes = 0;
  double elapsed;
  do {
    bytes += pass();
    elapsed = (double) (clock() - start) / CLOCKS_PER_SEC;
  } while (elapsed < seconds);
  return bytes / elapsed;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    return EXIT_FAILURE;
  }
  strategy = strcmp(argv[1], "always") == 0 ? PGLZ_strategy_always : PGLZ_strategy_default;
  block_count = atoi(argv[2]);
  blocks = calloc(block_count, sizeof *blocks);
  for (int index = 0; index < block_count; index++) {
    if (blocks == NULL || fread(blocks[index].raw, BLOCK_SIZE, 1, stdin) != 1) {
      return EXIT_FAILURE;
    }
  }

  double encoding = bytes_per_second(encode_all, atof(argv[3]));
  double decoding = bytes_per_second(decode_all, atof(argv[3]));
  long stored = 0;
  for (int index = 0; index < block_count; index++) {
    stored += blocks[index].stream_length < 0 ? BLOCK_SIZE : blocks[index].stream_length;
  }
  printf("%ld %.0f %.0f\n", stored, encoding, decoding);
  return EXIT_SUCCESS;
}
