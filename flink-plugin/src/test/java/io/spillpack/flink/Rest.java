package io.spillpack.flink;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.apache.flink.api.common.JobID;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** What a cluster's REST API tells an operator. */
record Rest(URI address) {
  JsonNode get(String path) throws IOException {
    try (InputStream response = address.resolve(path).toURL().openStream()) {
      return new ObjectMapper().readTree(response);
    }
  }

  /** Returns a metric of the network, summed over the TaskManagers. It may be a moment old. */
  long network(String name) throws IOException {
    String path = "/taskmanagers/metrics?agg=sum&get=Status.spillpack.network." + name;
    return get(path).path(0).path("sum").asLong();
  }

  /** Returns the bytes of buffers in flight that the job's last checkpoint holds. */
  long inFlightBytes(JobID job) throws IOException {
    return get("/jobs/" + job + "/checkpoints").at("/latest/completed/persisted_data").asLong();
  }

  String failuresOf(JobID job) throws IOException {
    return get("/jobs/" + job + "/exceptions").at("/exceptionHistory/entries").toString();
  }
}
