<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.scmptcp</groupId>
    <artifactId>scmptcp</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>scmptcp-cli</artifactId>
  <packaging>bundle</packaging>
  <description>The Karaf commands. They see only the service API.</description>

  <dependencies>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-api</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.onosproject</groupId>
      <artifactId>onos-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.onosproject</groupId>
      <artifactId>onos-cli</artifactId>
      <version>${onos.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- ReferenceTest writes the manual's tables from these two and the commands. -->
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-engine</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-onos</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.apache.felix</groupId>
        <artifactId>maven-bundle-plugin</artifactId>
        <configuration>
          <instructions>
            <Export-Package/>
            <Private-Package>org.scmptcp.cli</Private-Package>
            <Karaf-Commands>org.scmptcp.cli</Karaf-Commands>
            <Import-Package>${onos.imports},*</Import-Package>
          </instructions>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
