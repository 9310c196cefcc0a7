package io.spillpack.spark

import java.nio.file.{Files, Path, Paths}

import org.apache.spark.SPARK_VERSION
import org.apache.xbean.asm9.{ClassReader, ClassWriter}
import org.apache.xbean.asm9.commons.{ClassRemapper, SimpleRemapper}
import org.scalatest.DoNotDiscover

/** A Spark that the plugin does not fit: this one, with a private field under another name. */
@DoNotDiscover
class UnfitSuite extends SparkSuite {
  private def renameField(directory: Path, owner: String, field: String): Unit = {
    val name = s"org/apache/spark/$owner"
    val copy = new ClassWriter(0)
    // By reflection, as the newest ASM deprecates the only constructor that Spark 3.5's has.
    val renamer = classOf[SimpleRemapper].getConstructor(classOf[String], classOf[String])
    new ClassReader(name).accept(new ClassRemapper(copy, renamer.newInstance(s"$name.$field", "moved")), 0)
    val file = directory.resolve(s"$name.class")
    Files.createDirectories(file.getParent)
    Files.write(file, copy.toByteArray)
  }

  private def unfit(name: String, owner: String, field: String)(expected: String): Unit =
    test(name) {
      withDirectory { directory =>
        renameField(directory, owner, field)
        val (status, printed) = ChildJvm.run(directory, UnfitSuite)
        assert(status == 0, printed)
        val warnings = printed.linesIterator.filter(_.startsWith("WARN Spillpack")).toList
        assert(warnings.count(_.contains(s"does not fit Spark $SPARK_VERSION")) == 1, printed)
        assert(warnings.exists(_.contains(field)))
        assert(printed.contains(expected))
      }
    }

  unfit("without its own writer, shuffles stay as they are", "sql/execution/UnsafeRowSerializer", "numFields")(
    "spills true, shuffles false, shuffles with stored sizes true")

  unfit("without the codec, all but our own sort's runs do", "serializer/SerializerManager", "compressionCodec")(
    "spills true, shuffles false, shuffles with stored sizes false")
}

object UnfitSuite {

  /** Prints the warnings of an application, and what it compressed. */
  def main(arguments: Array[String]): Unit = Log.during {
    val application = new Application(
      Paths.get(sys.props("suites.directory")),
      Seq(
        "spark.plugins" -> classOf[SpillpackPlugin].getName,
        "spark.shuffle.spill.numElementsForceSpillThreshold" -> "1000"))
    def compresses(kind: String) = {
      assert(Workloads.sort(application).collect().length == Workloads.Rows)
      application.usage(s"$kind.rawBytes") > 0
    }
    try {
      val byDefault = s"spills ${compresses("spill")}, shuffles ${compresses("shuffle")}"
      application.sql("SET `spark.spillpack.planner-sizes`=stored")
      println(s"$byDefault, shuffles with stored sizes ${compresses("shuffle")}")
    } finally application.stop()
  }.filter(_.startsWith("WARN")).foreach(println)
}
