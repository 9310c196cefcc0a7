/*
 * Lets PglzAgainstPostgresIT call the pglz in PostgreSQL's libpgcommon.a, for what SQL cannot
 * reach: the strategy "always", prefixes and damaged streams.
 *
 * A request on standard input is eight big-endian numbers, then the input:
 *   0 LENGTH, and the six fields of a strategy      compress
 *   1 LENGTH CAPACITY CHECK_COMPLETE 0 0 0 0        decompress
 * The reply is pglz's result as a big-endian number, then that many bytes.
 */
#include <arpa/inet.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* All that this header needs of c.h, which compiles only against the libc that built the package. */
#define PGDLLIMPORT
typedef int32_t int32;
#include "common/pg_lzcompress.h"

enum { FIELDS = 8 };

int main(void) {
  int32 field[FIELDS];
  while (fread(field, sizeof field, 1, stdin) == 1) {
    for (int index = 0; index < FIELDS; index++) {
      field[index] = (int32) ntohl(field[index]);
    }
    bool compress = field[0] == 0;
    int32 length = field[1];
    char *input = malloc(length + 1);
    char *output = malloc(compress ? PGLZ_MAX_OUTPUT(length) : field[2] + 1);
    if (input == NULL || output == NULL || fread(input, 1, length, stdin) != (size_t) length) {
      return EXIT_FAILURE;
    }

    int32 result;
    if (compress) {
      PGLZ_Strategy strategy = {
          .min_input_size = field[2],
          .max_input_size = field[3],
          .min_comp_rate = field[4],
          .first_success_by = field[5],
          .match_size_good = field[6],
          .match_size_drop = field[7],
      };
      result = pglz_compress(input, length, output, &strategy);
    } else {
      result = pglz_decompress(input, length, output, field[2], field[3] != 0);
    }

    uint32_t reply = htonl(result);
    fwrite(&reply, sizeof reply, 1, stdout);
    fwrite(output, 1, result < 0 ? 0 : result, stdout);
    fflush(stdout);
    free(input);
    free(output);
  }
  return EXIT_SUCCESS;
}
