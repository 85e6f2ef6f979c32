<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.scmptcp</groupId>
    <artifactId>scmptcp</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>scmptcp-runtime-storage</artifactId>
  <description>The Atomix member that holds the stores of a cluster of the bundled ONOS.</description>

  <dependencies>
    <dependency>
      <groupId>io.atomix</groupId>
      <artifactId>atomix</artifactId>
      <version>3.1.9</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.atomix</groupId>
      <artifactId>atomix-raft</artifactId>
      <version>3.1.9</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>storage</finalName>
  </build>
</project>
