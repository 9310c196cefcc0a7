package io.spillpack.spark

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.ISO_8859_1

import io.spillpack.frame.internal.FrameHeader

/** Tells which codec wrote a file. */
object Blocks {

  /** How Spark's lz4 and snappy begin, and the tests' `DeflateCodec`. */
  private val StockStarts = Seq("LZ4Block", "\u0082SNAPPY", "x\u009c").map(_.getBytes(ISO_8859_1))

  /** The method of each block, or just `stock` for the user's codec. Fails on any other bytes. */
  def methodsIn(file: Array[Byte]): Seq[String] =
    if (StockStarts.exists(start => file.startsWith(start))) Seq("stock")
    else {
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
