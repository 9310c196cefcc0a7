package io.spillpack.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What needs no Flink. The step flink-standalone of CI runs the command on a real one. */
class CheckCommandTest extends CommandTest {
  private static final String PLUGIN = "io/spillpack/flink/SpillpackShuffleServiceFactory.class";

  @Test
  void refusesADirectoryThatIsNoFlink() {
    run("check", directory).failed(3, directory.toString(), "lib/flink-dist");
    run("check", directory.resolve("missing")).failed(3, "missing is not a Flink installation");
  }

  @Test
  void findsThePluginByItsContentsInAnySubfolderOfLib() throws IOException {
    jar("lib/flink-dist-2.3.0.jar", "empty");
    Path plugin = jar("lib/extra/renamed.jar", PLUGIN);

    assertThat(check()).contains("ok   The plugin is " + plugin);
  }

  @Test
  void aDamagedJarIsAMissingOne() throws IOException {
    jar("lib/flink-dist-2.3.0.jar", "empty");
    file("lib/spillpack-flink-0.2.0.jar", new byte[100]);

    assertThat(check()).contains("FIX  The plugin is missing", directory.resolve("lib").toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"plugins/spillpack/", "opt/", "usrlib/", ""})
  void namesAJarInTheWrongFolder(String folder) throws IOException {
    jar("lib/flink-dist-2.3.0.jar", "empty");
    Path plugin = jar(folder + "spillpack-flink-0.2.0.jar", PLUGIN);

    assertThat(check()).contains("FIX  The plugin cannot work from " + plugin + ". Move it into");
  }

  @Test
  void namesTheOldJarThatAnUpgradeLeftBehind() throws IOException {
    jar("lib/flink-dist-2.3.0.jar", "empty");
    Path older = jar("lib/spillpack-flink-0.1.0.jar", PLUGIN);
    Path newer = jar("lib/spillpack-flink-0.2.0.jar", PLUGIN);

    assertThat(check())
        .contains("FIX  Flink would use the first of [" + older + ", " + newer + "]");
  }

  @Test
  void namesAPluginOfAnotherRelease() throws IOException {
    jar("lib/flink-dist-2.3.0.jar", "empty");
    jar("lib/spillpack-flink-0.2.0.jar", PLUGIN);

    assertThat(check()).contains("FIX  The plugin is of another release");
  }

  /** The stand-in for Flink's jar has no classes, so there is always something to fix. */
  private String check() {
    Outcome outcome = run("check", directory);
    assertThat(outcome.status).isEqualTo(1);
    return outcome.text();
  }

  private Path jar(String name, String entry) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream jar = new ZipOutputStream(bytes)) {
      jar.putNextEntry(new ZipEntry(entry));
    }
    return file(name, bytes.toByteArray());
  }
}
