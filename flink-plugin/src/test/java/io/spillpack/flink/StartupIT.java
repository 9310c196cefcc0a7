package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager;
import java.io.File;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.io.network.NettyShuffleServiceFactory;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.shuffle.NettyShuffleDescriptor;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.shuffle.ShuffleMaster;
import org.apache.flink.runtime.shuffle.ShuffleMasterContext;
import org.apache.flink.runtime.shuffle.ShuffleServiceFactory;
import org.apache.flink.runtime.taskexecutor.TaskExecutor;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;
import org.apache.flink.runtime.taskmanager.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What happens when a cluster starts. */
class StartupIT {
  @Test
  void theJarAddsOnlyItsOwnClassesToFlinksClassPath() throws Exception {
    File file =
        new File(TaskHook.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarFile jar = new JarFile(file)) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .contains("io/spillpack/file/BufFile.class")
          .filteredOn(name -> !name.matches("io/spillpack/.*|META-INF/.*"))
          .containsExactly(
              "org/apache/flink/runtime/io/network/netty/SpillpackNettyProtocol.class");
    }
  }

  @Test
  void aChangeInFlinksInternalsIsReportedWithTheVersions() {
    String versions = "Flink " + System.getProperty("flink.version");

    assertThatThrownBy(() -> PrivateField.of(Task.class, "ioManager", String.class))
        .hasMessageContainingAll(
            versions, "no field String ioManager", "supports Flink 1.20 and 2.");
    assertThatThrownBy(() -> Compatibility.requireOverridden(Runnable.class, TaskHook.class))
        .hasMessageContainingAll(versions, "unknown method run", "supports Flink 1.20 and 2.");
  }

  /** These names travel between the machines of a cluster, which may run different releases. */
  @Test
  void theClassesThatTravelKeepTheirNames() {
    assertThat(SpillpackIsMissingOnThisTaskManager.class.getName())
        .isEqualTo("io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager");
    assertThat(ObjectStreamClass.lookup(DamagedPartitionException.class))
        .returns("io.spillpack.flink.DamagedPartitionException", ObjectStreamClass::getName)
        .returns(1L, ObjectStreamClass::getSerialVersionUID);
  }

  @ParameterizedTest
  @CsvSource({
    "spillpack.block-size, 100%, Invalid value '100%' for spillpack.block-size",
    "spillpack.shuffle.delegate, com.example.Missing, Invalid value 'com.example.Missing'",
    "spillpack.shuffle.delegate, java.lang.String, Invalid value 'java.lang.String'",
    "spillpack.shuffle.delegate, io.spillpack.flink.SpillpackShuffleServiceFactory, own factory"
  })
  void aBadSettingStopsTheStart(String key, String value, String message) {
    assertThatThrownBy(() -> Cluster.withPlugin(1, Map.of(key, value)))
        .hasStackTraceContaining(message);
  }

  @Test
  void aNativeLibraryThatCannotLoadStopsTheStart(@TempDir Path directory) throws IOException {
    String nowhere = "-DZstdTempFolder=" + directory.resolve("missing");

    ChildJvm.run(ChildJvm.CLASS_PATH, WithoutZstd.class, nowhere);
  }

  /** A JVM in which zstd-jni cannot unpack its library. */
  static final class WithoutZstd {
    public static void main(String[] arguments) {
      ChildJvm.exitAfter(
          () -> {
            assertThatThrownBy(() -> Cluster.withPlugin(1, Map.of("spillpack.codec", "auto")))
                .hasStackTraceContaining("cannot load the native library of zstd-jni")
                .hasStackTraceContaining("noexec");

            Cluster cluster = Cluster.withPlugin(1, Map.of("spillpack.codec", "lz4"));
            assertThat(cluster.job().stream(Programs::sort).rows()).isEqualTo(Programs.texts());
            assertThat(
                    cluster.job().set("spillpack.codec", "zstd").stream(Programs::sort).failure())
                .contains("cannot load the native library of zstd-jni");
          });
    }
  }

  @Test
  void anotherShuffleServiceKeepsItsShuffleAndGivesUsTheSpills() {
    Log log = new Log();
    try (Cluster cluster =
        Cluster.withPlugin(1, Map.of("spillpack.shuffle.delegate", OtherService.class.getName()))) {
      Job job = cluster.job().stream(Programs::sort);

      assertThat(job.rows()).isEqualTo(Programs.texts());
      job.assertSpilledWith(Codec.current());
      assertThat(job.shuffleMethods).containsExactly(Frames.FOREIGN);
      assertThat(OtherService.MASTERS).hasPositiveValue();
      assertThat(OtherService.CALLS).hasPositiveValue();
      assertThat(log.linesWith("Spillpack covers only spills")).hasSize(1);
    }
  }

  /** Shuffles through Netty, behind an environment of a class that the plugin does not know. */
  public static final class OtherService
      implements ShuffleServiceFactory<
          NettyShuffleDescriptor, ResultPartitionWriter, IndexedInputGate> {
    static final AtomicInteger MASTERS = new AtomicInteger();
    static final AtomicInteger CALLS = new AtomicInteger();

    @Override
    public ShuffleMaster<NettyShuffleDescriptor> createShuffleMaster(ShuffleMasterContext context) {
      MASTERS.incrementAndGet();
      return new NettyShuffleServiceFactory().createShuffleMaster(context);
    }

    @Override
    @SuppressWarnings("unchecked") // The proxy has this interface.
    public ShuffleEnvironment<ResultPartitionWriter, IndexedInputGate> createShuffleEnvironment(
        ShuffleEnvironmentContext context) {
      Object netty = new NettyShuffleServiceFactory().createShuffleEnvironment(context);
      return (ShuffleEnvironment<ResultPartitionWriter, IndexedInputGate>)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {ShuffleEnvironment.class},
              (proxy, method, arguments) -> {
                CALLS.incrementAndGet();
                return method.invoke(netty, arguments);
              });
    }
  }

  /** Builds a TaskManager as its own process does, since a MiniCluster does that differently. */
  @Test
  void partitionsAreStillKeptForJobRecovery(@TempDir Path directory) throws Exception {
    Log log = new Log();
    Configuration configuration = Configuration.fromMap(Cluster.baseSettings(directory));
    configuration.setString(Cluster.FACTORY, SpillpackShuffleServiceFactory.class.getName());
    configuration.setString("execution.batch.job-recovery.enabled", "true");
    configuration.setString("jobmanager.rpc.address", "127.0.0.1");
    TaskExecutorResourceUtils.adjustForLocalExecution(configuration);
    // The port stands for a JobManager that never answers.
    try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      configuration.setString("jobmanager.rpc.port", Integer.toString(port.getLocalPort()));
      TaskManagerRunner runner =
          new TaskManagerRunner(
              configuration,
              PluginUtils.createPluginManagerFromRootFolder(configuration),
              TaskManagerRunner::createTaskExecutorService);
      runner.start();
      try {
        Object taskExecutor = read(read(runner, "taskExecutorService"), "taskExecutor");
        Method isEnabled =
            TaskExecutor.class.getDeclaredMethod(
                "shouldRetainPartitionsOnJobManagerConnectionLost");
        isEnabled.setAccessible(true);

        assertThat(log.linesWith("Spillpack is on")).hasSize(1);
        assertThat(isEnabled.invoke(taskExecutor)).isEqualTo(true);
      } finally {
        runner.close();
      }
    }
  }

  private static Object read(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
