<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.scmptcp</groupId>
    <artifactId>scmptcp</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>scmptcp-policy-example</artifactId>
  <packaging>bundle</packaging>
  <description>A policy as a plug-in: policy.jar for the simulator and the lab, and policy.oar for ONOS.</description>

  <dependencies>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-api</artifactId>
      <version>${project.version}</version>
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
    <finalName>policy</finalName>
    <plugins>
      <plugin>
        <groupId>org.apache.felix</groupId>
        <artifactId>maven-bundle-plugin</artifactId>
        <configuration>
          <instructions>
            <Export-Package/>
            <Private-Package>org.example.policy</Private-Package>
          </instructions>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="artifact" value="m2/org/example/policy/1.0.0/policy-1.0.0"/>
                <zip destfile="target/policy.oar">
                  <zipfileset file="src/main/oar/app.xml"/>
                  <zipfileset file="src/main/oar/features.xml" fullpath="${artifact}-features.xml"/>
                  <zipfileset file="target/policy.jar" fullpath="${artifact}.jar"/>
                </zip>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
