<?xml version="1.0" encoding="UTF-8"?>
<!--
  Everything that runs on top of Karaf. This is also the download list: the assembly fetches each mvn: location
  outside org.scmptcp from Maven Central. ONOS is READY once the components of all onos-* features are active.
-->
<features xmlns="http://karaf.apache.org/xmlns/features/v1.2.0" name="bundled-onos">

  <!-- Karaf's own scr and war features name bundles that are not published, so we list what we need of them. -->
  <feature name="bundled-scr" version="2.5.6" description="Declarative Services">
    <bundle start-level="30">mvn:org.osgi/org.osgi.util.function/1.2.0</bundle>
    <bundle start-level="30">mvn:org.osgi/org.osgi.util.promise/1.3.0</bundle>
    <bundle start-level="30">mvn:org.osgi/org.osgi.service.component/1.5.1</bundle>
    <bundle start-level="30">mvn:org.apache.felix/org.apache.felix.scr/2.2.6</bundle>
  </feature>

  <feature name="bundled-web" version="2.5.6" description="Pax Web on Jetty">
    <bundle start-level="30" start="false">mvn:org.scmptcp/servlet-compatibility/0</bundle>
    <bundle start-level="30">mvn:jakarta.servlet/jakarta.servlet-api/4.0.4</bundle>
    <bundle start-level="30">mvn:org.ops4j.pax.web/pax-web-api/8.0.34</bundle>
    <bundle start-level="30">mvn:org.ops4j.pax.web/pax-web-spi/8.0.34</bundle>
    <bundle start-level="30">mvn:org.ops4j.pax.web/pax-web-tomcat-common/8.0.34</bundle>
    <bundle start-level="30">mvn:org.ops4j.pax.web/pax-web-extender-war/8.0.34</bundle>
    <bundle start-level="30">mvn:jakarta.annotation/jakarta.annotation-api/1.3.5</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-client/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-util/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-util-ajax/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-io/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-http/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-xml/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-server/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-servlet/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-servlets/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-security/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-continuation/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-jmx/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.eclipse.jetty/jetty-jaas/9.4.58.v20250814</bundle>
    <bundle start-level="30">mvn:org.ops4j.pax.web/pax-web-runtime/8.0.34</bundle>
    <bundle start-level="30">mvn:org.ops4j.pax.web/pax-web-jetty/8.0.34</bundle>
  </feature>

  <feature name="bundled-libraries" version="2.5.6" description="The libraries that ONOS ships">
    <bundle>mvn:io.atomix/atomix/3.1.9</bundle>
    <bundle>mvn:io.atomix/atomix-cluster/3.1.9</bundle>
    <bundle>mvn:io.atomix/atomix-primary-backup/3.1.9</bundle>
    <bundle>mvn:io.atomix/atomix-primitive/3.1.9</bundle>
    <bundle>mvn:io.atomix/atomix-raft/3.1.9</bundle>
    <bundle>mvn:io.atomix/atomix-storage/3.1.9</bundle>
    <bundle>mvn:io.atomix/atomix-utils/3.1.9</bundle>
    <bundle>mvn:com.typesafe/config/1.3.2</bundle>
    <bundle>mvn:io.github.classgraph/classgraph/4.2.3</bundle>
    <bundle>mvn:commons-lang/commons-lang/2.6</bundle>
    <bundle>mvn:org.apache.commons/commons-lang3/3.7</bundle>
    <bundle>mvn:commons-codec/commons-codec/1.10</bundle>
    <bundle>mvn:commons-configuration/commons-configuration/1.10</bundle>
    <bundle>mvn:com.google.guava/guava/22.0</bundle>
    <bundle>mvn:io.netty/netty/3.10.5.Final</bundle>
    <bundle>mvn:io.netty/netty-common/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-buffer/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-handler/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-codec/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-transport/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-transport-native-epoll/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-transport-native-unix-common/4.1.35.Final</bundle>
    <bundle>mvn:io.netty/netty-resolver/4.1.35.Final</bundle>
    <bundle>mvn:commons-pool/commons-pool/1.6</bundle>
    <bundle>mvn:org.apache.commons/commons-math3/3.6.1</bundle>
    <bundle>mvn:joda-time/joda-time/2.9.3</bundle>
    <bundle>mvn:io.dropwizard.metrics/metrics-core/3.2.2</bundle>
    <bundle>mvn:io.dropwizard.metrics/metrics-json/3.2.2</bundle>
    <bundle>mvn:com.eclipsesource.minimal-json/minimal-json/0.9.4</bundle>
    <bundle>mvn:com.esotericsoftware/kryo/4.0.1</bundle>
    <bundle>mvn:com.esotericsoftware/reflectasm/1.11.7</bundle>
    <bundle>mvn:org.ow2.asm/asm/5.2</bundle>
    <bundle>mvn:com.esotericsoftware/minlog/1.3.0</bundle>
    <bundle>mvn:org.objenesis/objenesis/2.6</bundle>
    <bundle>mvn:com.fasterxml.jackson.core/jackson-core/2.10.0</bundle>
    <bundle>mvn:com.fasterxml.jackson.core/jackson-annotations/2.10.0</bundle>
    <bundle>mvn:com.fasterxml.jackson.core/jackson-databind/2.10.0</bundle>
    <bundle>mvn:commons-collections/commons-collections/3.2.2</bundle>
    <bundle>mvn:com.googlecode.concurrent-trees/concurrent-trees/2.6.1</bundle>
    <bundle>mvn:commons-io/commons-io/2.6</bundle>
    <bundle>mvn:org.mapdb/mapdb/1.0.9</bundle>
    <!-- Jersey finds its parts only once it has been started, so it comes before any web application. -->
    <bundle start-level="70">mvn:org.glassfish.jersey.core/jersey-common/2.27</bundle>
    <bundle start-level="70">mvn:org.glassfish.jersey.core/jersey-server/2.27</bundle>
    <bundle start-level="70">mvn:org.glassfish.jersey.core/jersey-client/2.27</bundle>
    <bundle start-level="70">mvn:org.glassfish.jersey.inject/jersey-hk2/2.27</bundle>
    <bundle start-level="70">mvn:org.glassfish.jersey.containers/jersey-container-servlet/2.27</bundle>
    <bundle start-level="70">mvn:org.glassfish.jersey.containers/jersey-container-servlet-core/2.27</bundle>
    <bundle>mvn:javax.annotation/javax.annotation-api/1.3</bundle>
    <bundle start-level="70">mvn:javax.ws.rs/javax.ws.rs-api/2.1</bundle>
    <bundle start-level="70">mvn:org.glassfish.hk2/hk2-api/2.5.0-b42</bundle>
    <bundle start-level="70">mvn:org.glassfish.hk2/hk2-locator/2.5.0-b42</bundle>
    <bundle start-level="70">mvn:org.glassfish.hk2/hk2-utils/2.5.0-b42</bundle>
    <bundle start-level="70">mvn:org.glassfish.hk2/osgi-resource-locator/1.0.1</bundle>
    <bundle start-level="70">mvn:org.glassfish.hk2.external/javax.inject/2.5.0-b42</bundle>
    <bundle start-level="70">mvn:org.glassfish.hk2.external/aopalliance-repackaged/2.5.0-b42</bundle>
    <bundle>mvn:javax.validation/validation-api/2.0.1.Final</bundle>
    <bundle>mvn:org.javassist/javassist/3.22.0-GA</bundle>
    <bundle>mvn:org.jvnet.mimepull/mimepull/1.9.6</bundle>
    <bundle>mvn:org.onosproject/openflowj/3.2.1.onos</bundle>
  </feature>

  <!-- Applications depend on this feature by name. -->
  <feature name="onos-api" version="2.5.6" description="ONOS's public API">
    <bundle>mvn:org.onosproject/onlab-misc/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onlab-osgi/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onlab-rest/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-api/2.5.6</bundle>
  </feature>

  <feature name="onos-core" version="2.5.6" description="ONOS's core, commands and REST API">
    <bundle>mvn:org.onosproject/onos-core-common/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-core-serializers/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-core-net/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-core-primitives/2.5.6</bundle>
    <!-- These two are published only in older versions. The second must be told to accept ONOS 2.5. -->
    <bundle>mvn:org.onosproject/onos-core-dist/2.4.0</bundle>
    <bundle>wrap:mvn:org.onosproject/onos-core-persistence/1.13.6$overwrite=merge&amp;Import-Package=org.onosproject.*;version="[2.5,3)",*</bundle>
    <bundle>mvn:org.onosproject/onos-cli/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-rest/2.5.6</bundle>
  </feature>

  <feature name="onos-openflow" version="2.5.6" description="ONOS's OpenFlow controller and our providers">
    <bundle>mvn:org.onosproject/onos-protocols-openflow-api/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-protocols-openflow-ctl/2.5.6</bundle>
    <bundle>mvn:org.onosproject/onos-drivers-default/2.5.6</bundle>
    <bundle>mvn:org.scmptcp/provider/0</bundle>
  </feature>
</features>
