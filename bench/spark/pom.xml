<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillpack</groupId>
    <artifactId>spillpack-bench</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>spillpack-bench-spark</artifactId>
  <name>Spillpack harness for Spark</name>
  <description>Runs a workload in Spark, and counts the bytes that it writes.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.spillpack</groupId>
      <artifactId>spillpack-bench-common</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The shipped jar is built first, and added to the engine's class path as a user adds it. -->
    <profile>
      <id>shipped-jar</id>
      <activation>
        <property>
          <name>!other.version</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.spillpack</groupId>
          <artifactId>spillpack-spark</artifactId>
          <version>${project.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
    <!-- The benchmarks build for another Spark aside, and leave the shipped jar as it is. -->
    <profile>
      <id>other-version</id>
      <activation>
        <property>
          <name>other.version</name>
        </property>
      </activation>
      <build>
        <directory>${project.basedir}/target/${spark.version}</directory>
      </build>
    </profile>
  </profiles>
</project>
