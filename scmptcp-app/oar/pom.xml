<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.scmptcp</groupId>
    <artifactId>scmptcp</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>scmptcp-oar</artifactId>
  <packaging>pom</packaging>
  <description>The archive that ONOS installs.</description>

  <dependencies>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-onos</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-rest</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-overlay</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scmptcp</groupId>
      <artifactId>scmptcp-dashboard</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- onos-maven-plugin packs bundles from the local repository, where another checkout may have put its own. -->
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
                <property name="v" value="${project.version}"/>
                <property name="m2" value="m2/org/scmptcp"/>
                <copy todir="target/oar" overwrite="true">
                  <fileset dir="src/main/oar"/>
                  <filterset>
                    <filter token="version" value="${v}"/>
                  </filterset>
                </copy>
                <zip destfile="target/scmptcp-${v}.oar" modificationtime="${project.build.outputTimestamp}">
                  <zipfileset file="target/oar/app.xml"/>
                  <zipfileset dir="../.." includes="LICENSE THIRD-PARTY.md"/>
                  <zipfileset file="target/oar/features.xml"
                              fullpath="${m2}/scmptcp-oar/${v}/scmptcp-oar-${v}-features.xml"/>
                  <zipfileset file="${org.scmptcp:scmptcp-api:jar}" prefix="${m2}/scmptcp-api/${v}"/>
                  <zipfileset file="${org.scmptcp:scmptcp-onos:jar}" prefix="${m2}/scmptcp-onos/${v}"/>
                  <zipfileset file="${org.scmptcp:scmptcp-cli:jar}" prefix="${m2}/scmptcp-cli/${v}"/>
                  <zipfileset file="${org.scmptcp:scmptcp-rest:jar}" prefix="${m2}/scmptcp-rest/${v}"/>
                  <zipfileset file="${org.scmptcp:scmptcp-overlay:jar}" prefix="${m2}/scmptcp-overlay/${v}"/>
                  <zipfileset file="${org.scmptcp:scmptcp-dashboard:jar}" prefix="${m2}/scmptcp-dashboard/${v}"/>
                </zip>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
