<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillpack</groupId>
    <artifactId>spillpack-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>spillpack-spark</artifactId>
  <name>Spillpack for Apache Spark</name>
  <description>The one jar that compresses the shuffles and spills of Spark 3.5 and 4.</description>

  <dependencies>
    <dependency>
      <groupId>io.spillpack</groupId>
      <artifactId>spillpack-codec</artifactId>
      <exclusions>
        <!-- Spark has lz4-java, zstd-jni, snappy-java and slf4j, and a second copy would clash. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the first one's jar, with its old copy of the codec. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <filters>
                <filter>
                  <artifact>io.spillpack:spillpack-codec</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
