package io.spillpack.spark

import java.io.{ByteArrayInputStream, OutputStream}
import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.ISO_8859_1

import org.apache.spark.SparkPrivates

import io.spillpack.frame.internal.FrameHeader

/** Tells which codec wrote a file. */
object Blocks {

  /** How the streams of Spark's codecs begin, and those of the tests' own. */
  private val StockStarts = Map(
    "lz4" -> "LZ4Block",
    "snappy" -> "\u0082SNAPPY",
    "zstd" -> "(\u00b5/\u00fd",
    classOf[DeflateCodec].getName -> "x\u009c")

  /**
   * The method of each block, or just `stock` if the user's codec wrote the file and reads it to the
   * end. Fails on any other bytes, those of another stock codec included.
   */
  def methodsIn(file: Array[Byte], usersCodec: String = "lz4"): Seq[String] =
    if (file.startsWith(StockStarts(usersCodec).getBytes(ISO_8859_1))) {
      val stream = SparkPrivates.codec(usersCodec).compressedInputStream(new ByteArrayInputStream(file))
      try stream.transferTo(OutputStream.nullOutputStream())
      finally stream.close()
      Seq("stock")
    } else {
      val bytes = ByteBuffer.wrap(file)
      val header = new FrameHeader
      val methods = Seq.newBuilder[String]
      while (bytes.hasRemaining) {
        if ((bytes.get(bytes.position()) & 0xff) == FrameHeader.ESCAPE_MARKER) skipEndMark(bytes)
        else {
          header.read(bytes)
          methods += header.methodName
          bytes.position(bytes.position() + header.frameLength)
        }
      }
      methods.result()
    }

  private def skipEndMark(bytes: ByteBuffer): Unit = {
    bytes.get()
    while (bytes.get() < 0) {}
  }
}
