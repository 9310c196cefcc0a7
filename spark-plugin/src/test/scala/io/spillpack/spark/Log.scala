package io.spillpack.spark

import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.apache.logging.log4j.LogManager
import org.apache.logging.log4j.core.{LogEvent, LoggerContext}
import org.apache.logging.log4j.core.appender.AbstractAppender
import org.apache.logging.log4j.core.config.Property

object Log {

  /** What any thread logs while `body` runs, each line as its level, a space and its message. */
  def during(body: => Any): Seq[String] = {
    val lines = new ConcurrentLinkedQueue[String]
    val appender = new AbstractAppender("capture", null, null, true, Property.EMPTY_ARRAY) {
      override def append(event: LogEvent): Unit =
        lines.add(s"${event.getLevel} ${event.getMessage.getFormattedMessage}")
    }
    val root =
      LogManager.getContext(false).asInstanceOf[LoggerContext].getConfiguration.getRootLogger
    appender.start()
    root.addAppender(appender, null, null)
    try body
    finally root.removeAppender(appender.getName)
    lines.asScala.toList
  }
}
