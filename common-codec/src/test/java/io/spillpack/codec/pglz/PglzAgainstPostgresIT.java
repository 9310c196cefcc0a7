package io.spillpack.codec.pglz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds pglz to PostgreSQL's compiled library. Run by it/postgres.sh. */
class PglzAgainstPostgresIT {
  private static final int SEEDS = Integer.getInteger("seeds", 2000);
  private static final int NO_LIMIT = Integer.MAX_VALUE;
  private static final int[] DEFAULT_FIELDS = {32, NO_LIMIT, 25, 1024, 128, 10};

  private Process reference;
  private DataOutputStream requests;
  private DataInputStream replies;

  @BeforeEach
  void startReference() throws IOException {
    String program = System.getProperty("pglz.reference");
    assertThat(program).as("the path of the compiled pglz_reference.c").isNotNull();
    reference = new ProcessBuilder(program).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    requests = new DataOutputStream(reference.getOutputStream());
    replies = new DataInputStream(reference.getInputStream());
  }

  @AfterEach
  void stopReference() throws IOException, InterruptedException {
    requests.close();
    assertThat(reference.waitFor()).isZero();
  }

  @Test
  void everyStrategyGivesTheSameBytes() throws IOException {
    int refused = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      byte[] value = RandomValues.value(random);
      assertThat(Streams.compress(value, PglzStrategy.ALWAYS))
          .as("seed %d, always", seed)
          .isEqualTo(call(0, value, 0, NO_LIMIT, 0, NO_LIMIT, 128, 6));

      byte[] expected = call(0, value, DEFAULT_FIELDS);
      assertThat(Streams.compress(value, PglzStrategy.DEFAULT))
          .as("seed %d, default", seed)
          .isEqualTo(expected);
      refused += expected == null ? 1 : 0;
    }
    assertThat(refused).isBetween(SEEDS / 10, SEEDS * 9 / 10);
  }

  @Test
  void aLongInputIsRefusedAtTheSameLength() throws IOException {
    // At this length the limit is 74 bytes lower when divided first than when multiplied first.
    byte[] value = new byte[21_474_899];
    PglzStrategy strategy = PglzStrategy.DEFAULT;
    byte[] noise = new byte[14_400_000];
    new SplittableRandom(0).nextBytes(noise);
    // An early match, so that only the length can refuse it.
    Arrays.fill(noise, 0, 8, (byte) 0);
    int accepted = 14_100_000;
    int refused = noise.length;
    while (refused - accepted > 1) {
      int middle = (accepted + refused) / 2;
      if (Streams.compress(startingWith(noise, middle, value), strategy) == null) {
        refused = middle;
      } else {
        accepted = middle;
      }
    }
    assertThat(refused).isStrictlyBetween(14_100_001, noise.length);
    for (int length : new int[] {accepted, refused}) {
      assertThat(Streams.compress(startingWith(noise, length, value), strategy))
          .isEqualTo(call(0, value, DEFAULT_FIELDS));
    }
  }

  @Test
  void theSameStreamsAreAcceptedAndRejected() throws IOException {
    int rejected = 0;
    int tried = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      byte[] value = RandomValues.value(random);
      byte[] stream = Streams.compress(value, PglzStrategy.ALWAYS);
      for (int round = 0; stream != null && round < 10; round++) {
        byte[] damaged = RandomValues.damage(stream, random);
        int capacity = RandomValues.capacity(value.length, random);
        boolean checkComplete = random.nextBoolean();
        byte[] expected = call(1, damaged, capacity, checkComplete ? 1 : 0, 0, 0, 0, 0);
        assertThat(Streams.decompress(damaged, capacity, checkComplete))
            .as("seed %d, round %d", seed, round)
            .isEqualTo(expected);
        rejected += expected == null ? 1 : 0;
        tried++;
      }
    }
    assertThat(rejected).isBetween(SEEDS, tried - SEEDS);
  }

  private static byte[] startingWith(byte[] noise, int length, byte[] value) {
    System.arraycopy(noise, 0, value, 0, length);
    Arrays.fill(value, length, noise.length, (byte) 0);
    return value;
  }

  private byte[] call(int operation, byte[] input, int... arguments) throws IOException {
    requests.writeInt(operation);
    requests.writeInt(input.length);
    for (int argument : arguments) {
      requests.writeInt(argument);
    }
    requests.write(input);
    requests.flush();
    int result = replies.readInt();
    return result < 0 ? null : replies.readNBytes(result);
  }
}
