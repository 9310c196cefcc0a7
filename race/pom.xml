<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillpack</groupId>
    <artifactId>spillpack-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>spillpack-race</artifactId>
  <name>Spillpack codec race</name>
  <description>Times Spillpack's codecs and Spark's stock ones, for the command line and the benchmarks. Not an API.</description>

  <properties>
    <module.name>spillpack.race</module.name>
    <!-- Its only package is internal, and the tests of `spillpack compare` cover it. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.spillpack</groupId>
      <artifactId>spillpack-codec</artifactId>
    </dependency>
  </dependencies>
</project>
