package io.spillpack.cli.inspect;

import com.google.gson.stream.JsonWriter;
import io.spillpack.cli.formats.Block;
import io.spillpack.cli.text.Figures;
import io.spillpack.codec.internal.rows.report.BlockReport;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/** A listing for programs. It is one whole JSON object, also for a damaged file. */
final class JsonListing implements Listing {
  private final Writer output;
  private final JsonWriter json;

  JsonListing(Writer output) throws IOException {
    this.output = output;
    json = new JsonWriter(output);
    json.setIndent("  ");
    json.beginObject().name("blocks").beginArray();
  }

  @Override
  public void block(Block block) throws IOException {
    json.beginObject();
    json.name("stream").value(block.stream);
    json.name("block").value(block.index);
    json.name("offset").value(block.offset);
    json.name("method").value(block.method);
    writeSizes(block.raw.length, block.storedLength, block.ratio());
    BlockReport rows = block.rows();
    if (rows != null) {
      json.name("layout").value(rows.layout());
      json.name("records").value(rows.records());
      json.name("textMethod").value(rows.textMethod().toString());
      json.name("textBytes").value(rows.textBytes());
      json.name("storedTextBytes").value(rows.storedTextBytes());
      writeColumns(rows.columns());
    }
    json.endObject();
  }

  @Override
  public void finish(Totals totals) throws IOException {
    json.endArray().name("methods").beginObject();
    for (Map.Entry<String, Totals.Tally> method : totals.byMethod.entrySet()) {
      write(method.getKey(), method.getValue());
    }
    json.endObject();
    write("total", totals.all);
    json.name("streams").value(totals.streams);
    json.name("uncheckedBlocks").value(totals.uncheckedBlocks);
    json.name("damage");
    if (totals.damage == null) {
      json.nullValue();
    } else {
      json.beginObject();
      json.name("offset").value(totals.damage.offset());
      json.name("check").value(totals.damage.check());
      json.endObject();
    }
    json.endObject();
    output.write('\n');
  }

  private void writeColumns(List<ColumnReport> columns) throws IOException {
    json.name("columns").beginArray();
    for (ColumnReport column : columns) {
      json.beginObject();
      json.name("name").value(column.role());
      json.name("encoding").value(column.encoding());
      json.name("count").value(column.count());
      json.name("bytes").value(column.bytes());
      json.name("textBytes").value(column.textBytes());
      writeColumns(column.parts());
      json.endObject();
    }
    json.endArray();
  }

  private void write(String name, Totals.Tally tally) throws IOException {
    json.name(name).beginObject().name("blocks").value(tally.blocks);
    writeSizes(tally.rawBytes, tally.storedBytes, tally.ratio());
    json.endObject();
  }

  private void writeSizes(long rawBytes, long storedBytes, double ratio) throws IOException {
    json.name("rawBytes").value(rawBytes);
    json.name("storedBytes").value(storedBytes);
    json.name("ratio").value(Figures.rounded(ratio));
  }
}
