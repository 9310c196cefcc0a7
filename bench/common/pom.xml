<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillpack</groupId>
    <artifactId>spillpack-bench</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>spillpack-bench-common</artifactId>
  <name>Spillpack harness: workloads and trials</name>
  <description>The workloads, and the program that runs them in an engine's JVM and compares the codecs.</description>

  <dependencies>
    <!-- For the demo's figures. The codec's libraries must not displace an engine's own. -->
    <dependency>
      <groupId>io.spillpack</groupId>
      <artifactId>spillpack-codec</artifactId>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.2</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
