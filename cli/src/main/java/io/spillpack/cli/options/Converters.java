package io.spillpack.cli.options;

import io.spillpack.codec.pglz.PglzStrategy;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Setting;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. One that is also a setting is read as the engines read it. */
public final class Converters {
  private Converters() {}

  public static final class Codec extends Checked<Compression> {
    @Override
    Compression parse(String text) {
      return Compression.of(text);
    }
  }

  static final class ZstdLevel extends Checked<Integer> {
    @Override
    Integer parse(String text) {
      return Setting.ZSTD_LEVEL.parse(text);
    }
  }

  static final class BlockSize extends Checked<Integer> {
    @Override
    Integer parse(String text) {
      return Setting.BLOCK_SIZE.parse(text);
    }
  }

  public static final class Limit extends Checked<Long> {
    @Override
    Long parse(String text) {
      long bytes;
      try {
        bytes = Setting.TEMP_FILE_LIMIT.parse(text);
      } catch (IllegalArgumentException notASize) {
        bytes = 0;
      }
      if (bytes <= 0) {
        throw new IllegalArgumentException("expected a size such as 500m or 2 GiB");
      }
      return bytes;
    }
  }

  public static final class Count extends Checked<Integer> {
    @Override
    Integer parse(String text) {
      String digits = text.strip();
      if (!digits.matches("[0-9]{1,18}") || Long.parseLong(digits) > Integer.MAX_VALUE) {
        throw new IllegalArgumentException("expected a number from 0 to " + Integer.MAX_VALUE);
      }
      return Integer.valueOf(digits);
    }
  }

  public static final class Strategy extends Checked<PglzStrategy> {
    @Override
    PglzStrategy parse(String text) {
      switch (text.strip().toLowerCase(Locale.ROOT)) {
        case "default":
          return PglzStrategy.DEFAULT;
        case "always":
          return PglzStrategy.ALWAYS;
        default:
          throw new IllegalArgumentException("expected default or always");
      }
    }
  }

  /** Keeps the names of Java classes out of picocli's message. */
  private abstract static class Checked<T> implements ITypeConverter<T> {
    abstract T parse(String text);

    @Override
    public T convert(String text) {
      try {
        return parse(text);
      } catch (IllegalArgumentException invalid) {
        throw new TypeConversionException(invalid.getMessage());
      }
    }
  }
}
