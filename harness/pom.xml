<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillpack</groupId>
    <artifactId>spillpack-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>spillpack-harness</artifactId>
  <packaging>pom</packaging>
  <name>Spillpack harness</name>
  <description>Runs workloads in real engines, for the demo and the benchmarks. Not published.</description>

  <!-- Spark and Flink cannot share a class path, so each has a module. -->
  <modules>
    <module>common</module>
    <module>spark</module>
    <module>flink</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.spillpack</groupId>
        <artifactId>spillpack-harness-common</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <id>class-path-of-the-engine</id>
              <phase>compile</phase>
              <goals>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>compile</includeScope>
                <excludeGroupIds>io.spillpack</excludeGroupIds>
                <outputFile>${project.build.directory}/class-path</outputFile>
                <regenerateFile>true</regenerateFile>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <configuration>
            <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
