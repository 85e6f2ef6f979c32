<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.scmptcp</groupId>
    <artifactId>scmptcp</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>scmptcp-rest</artifactId>
  <packaging>bundle</packaging>
  <description>The REST API. It sees only the service API.</description>

  <dependencies>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-api</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- This brings the versions of JAX-RS, Jersey and Jackson that ONOS ships. -->
    <dependency>
      <groupId>org.onosproject</groupId>
      <artifactId>onos-api</artifactId>
    </dependency>
    <dependency>
      <groupId>javax.servlet</groupId>
      <artifactId>javax.servlet-api</artifactId>
      <version>3.1.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.component.annotations</artifactId>
      <version>1.3.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- In a web bundle, only what lies in a package is on the class path. -->
      <resource>
        <directory>src/main/resources</directory>
        <targetPath>org/scmptcp/rest</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.apache.felix</groupId>
        <artifactId>maven-bundle-plugin</artifactId>
        <configuration>
          <instructions>
            <_wab>src/main/webapp/</_wab>
            <Web-ContextPath>/onos/scmptcp/v1</Web-ContextPath>
            <Export-Package/>
            <Private-Package>org.scmptcp.rest</Private-Package>
            <!-- Only web.xml names Jersey's servlet. Stock ONOS has servlets 3.1, and the bundled one 4.0. -->
            <Import-Package>
              ${onos.imports},javax.servlet.*;version="[3.1,5)",org.glassfish.jersey.servlet,*
            </Import-Package>
          </instructions>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
