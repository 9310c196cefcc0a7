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

  <properties>
    <scala.version>2.13.18</scala.version>
    <scalatest.version>3.2.19</scalatest.version>
  </properties>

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
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- After spark-sql, or on Spark 3.5 the older slf4j and Jackson of Avro would be chosen. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-streaming_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.scalatest</groupId>
      <artifactId>scalatest-funsuite_${scala.binary.version}</artifactId>
      <version>${scalatest.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpcds</groupId>
      <artifactId>tpcds</artifactId>
      <version>1.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- Shared with run-suites, which then need not compile again. -->
    <testOutputDirectory>${project.basedir}/target/suites-${spark.version}</testOutputDirectory>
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
      <!-- The suites are compiled and run after the jar is built, so `mvn package` needs no Scala. -->
      <plugin>
        <groupId>net.alchim31.maven</groupId>
        <artifactId>scala-maven-plugin</artifactId>
        <version>4.9.10</version>
        <configuration>
          <scalaVersion>${scala.version}</scalaVersion>
          <checkMultipleScalaVersions>false</checkMultipleScalaVersions>
          <recompileMode>all</recompileMode>
          <args>
            <arg>-Xlint</arg>
            <arg>-deprecation</arg>
            <arg>-feature</arg>
            <arg>-unchecked</arg>
            <arg>-Werror</arg>
          </args>
          <jvmArgs>
            <jvmArg>-XX:TieredStopAtLevel=1</jvmArg>
            <jvmArg>-XX:+UseSerialGC</jvmArg>
          </jvmArgs>
        </configuration>
        <executions>
          <execution>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>testCompile</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.scalatest</groupId>
        <artifactId>scalatest-maven-plugin</artifactId>
        <version>2.2.0</version>
        <configuration>
          <stdout>DW</stdout>
          <junitxml>.</junitxml>
          <argLine>
            -Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC
            --add-opens=java.base/java.lang.invoke=ALL-UNNAMED
            --add-opens=java.base/java.nio=ALL-UNNAMED
            --add-opens=java.base/java.util=ALL-UNNAMED
            --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
            --add-opens=java.base/sun.util.calendar=ALL-UNNAMED
          </argLine>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
            <SPARK_SCALA_VERSION>${scala.binary.version}</SPARK_SCALA_VERSION>
          </environmentVariables>
          <systemProperties>
            <suites.directory>${project.build.directory}</suites.directory>
            <suites.jar>${project.basedir}/target/${project.build.finalName}.jar</suites.jar>
            <suites.spark>${spark.version}</suites.spark>
          </systemProperties>
        </configuration>
        <executions>
          <execution>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!--
      Runs the suites against a jar that is already built, on any Spark: see run-suites. The jar
      takes the place of the codec, and the build directory is one without the plugin's classes.
    -->
    <profile>
      <id>built-jar</id>
      <activation>
        <property>
          <name>built.jar</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.spillpack</groupId>
          <artifactId>spillpack-codec</artifactId>
          <scope>system</scope>
          <systemPath>${built.jar}</systemPath>
        </dependency>
      </dependencies>
      <build>
        <directory>${project.basedir}/target/spark-${spark.version}</directory>
      </build>
    </profile>
  </profiles>
</project>
