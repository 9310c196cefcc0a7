<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>../bin/spillpack</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../docs/cli.md</source>
      <destName>README.md</destName>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
