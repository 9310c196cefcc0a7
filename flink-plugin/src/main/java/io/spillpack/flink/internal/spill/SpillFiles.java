package io.spillpack.flink.internal.spill;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriterWithCallback;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileReader;
import org.apache.flink.runtime.io.disk.iomanager.BufferFileWriter;
import org.apache.flink.runtime.io.disk.iomanager.BulkBlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.FileIOChannel;
import org.apache.flink.runtime.io.disk.iomanager.RequestDoneCallback;
import org.apache.flink.runtime.io.network.buffer.Buffer;

/** The part of an IOManager that Spillpack takes over: one task's spill files. */
interface SpillFiles {
  BlockChannelWriter<MemorySegment> newWriter(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException;

  BlockChannelWriterWithCallback<MemorySegment> newWriter(
      FileIOChannel.ID id, RequestDoneCallback<MemorySegment> callback) throws IOException;

  BlockChannelReader<MemorySegment> newReader(
      FileIOChannel.ID id, LinkedBlockingQueue<MemorySegment> returnQueue) throws IOException;

  BulkBlockChannelReader newBulkReader(FileIOChannel.ID id, List<MemorySegment> pages, int count)
      throws IOException;

  /** Opens a file for blocks that the caller has compressed, as the {@link SqlSpills} are. */
  BufferFileWriter newBlockWriter(FileIOChannel.ID id) throws IOException;

  BufferFileReader newBlockReader(FileIOChannel.ID id, RequestDoneCallback<Buffer> callback)
      throws IOException;
}
