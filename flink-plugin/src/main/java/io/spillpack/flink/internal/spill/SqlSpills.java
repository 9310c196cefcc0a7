package io.spillpack.flink.internal.spill;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.io.compression.BlockCompressor;
import org.apache.flink.runtime.io.compression.BlockDecompressor;

/**
 * The spills of SQL hash joins, sorts and hash aggregates, which are the ones that Flink
 * compresses.
 *
 * <p>The planner builds LZ4 into those operators, and into the code that it generates, long before
 * a plugin sees the job. But each of their writers and readers shows itself to the file that it
 * opens. It is then given a codec that only copies, and so the file gets the rows as they are.
 */
final class SqlSpills {
  private static final String PACKAGE = "org.apache.flink.table.runtime.";

  /** Leaves room for Spillpack's own frames between Flink's and this class. */
  private static final int STACK_DEPTH = 12;

  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  private static final Copier COPIER = new Copier();

  /** Whatever Flink can compress, it opens through this class. Not every installation has SQL. */
  private final Optional<Class<?>> opener =
      Compatibility.findClass(PACKAGE + "util.FileChannelUtil");

  private final List<PrivateField<BlockCompressor>> compressors = new ArrayList<>();
  private final List<PrivateField<BlockDecompressor>> decompressors = new ArrayList<>();

  SqlSpills() {
    if (opener.isEmpty()) {
      return;
    }
    for (String writer : List.of("BlockChannelWriter", "HeaderlessChannelWriterOutputView")) {
      compressors.add(PrivateField.of(compressed(writer), "compressor", BlockCompressor.class));
    }
    for (String reader : List.of("BlockChannelReader", "HeaderlessChannelReaderInputView")) {
      decompressors.add(
          PrivateField.of(compressed(reader), "decompressor", BlockDecompressor.class));
    }
  }

  /**
   * Returns the method of Flink's that is opening one of these spills on this thread, if any. Only
   * the stack tells who spills.
   */
  Optional<String> openingMethod() {
    return opener.flatMap(
        flinks ->
            STACK.walk(
                stack ->
                    stack
                        .limit(STACK_DEPTH)
                        .filter(frame -> frame.getDeclaringClass() == flinks)
                        .map(StackWalker.StackFrame::getMethodName)
                        .findFirst()));
  }

  void stopCompressing(Object writer) throws IOException {
    fieldIn(writer, compressors).set(writer, COPIER);
  }

  void stopDecompressing(Object reader) throws IOException {
    fieldIn(reader, decompressors).set(reader, COPIER);
  }

  private static <T> PrivateField<T> fieldIn(Object owner, List<PrivateField<T>> fields)
      throws IOException {
    for (PrivateField<T> field : fields) {
      if (field.isIn(owner)) {
        return field;
      }
    }
    throw new IOException("Spillpack does not know the spills of " + owner.getClass());
  }

  private static Class<?> compressed(String name) {
    return Compatibility.requireClass(PACKAGE + "io.Compressed" + name);
  }

  /** As in Flink's codecs, offsets count from the positions, and both positions advance. */
  private static final class Copier implements BlockCompressor, BlockDecompressor {
    @Override
    public int getMaxCompressedSize(int length) {
      return length;
    }

    @Override
    public int compress(
        ByteBuffer source, int sourceOffset, int length, ByteBuffer target, int targetOffset) {
      ByteBuffer block = source.duplicate().position(source.position() + sourceOffset);
      block.limit(block.position() + length);
      target.position(target.position() + targetOffset).put(block);
      source.position(block.position());
      return length;
    }

    @Override
    public int compress(
        byte[] source, int sourceOffset, int length, byte[] target, int targetOffset) {
      System.arraycopy(source, sourceOffset, target, targetOffset, length);
      return length;
    }

    @Override
    public int decompress(
        ByteBuffer source, int sourceOffset, int length, ByteBuffer target, int targetOffset) {
      return compress(source, sourceOffset, length, target, targetOffset);
    }

    @Override
    public int decompress(
        byte[] source, int sourceOffset, int length, byte[] target, int targetOffset) {
      return compress(source, sourceOffset, length, target, targetOffset);
    }
  }
}
