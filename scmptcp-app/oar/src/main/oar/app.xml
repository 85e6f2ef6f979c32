<?xml version="1.0" encoding="UTF-8"?>
<app name="org.scmptcp.app" origin="scMPTCP" version="@version@" title="scMPTCP" category="Traffic Engineering"
     featuresRepo="mvn:org.scmptcp/scmptcp-oar/@version@/xml/features" features="scmptcp"
     apps="org.onosproject.openflow-base">
  <description>Routes the subflows of Multipath TCP connections around shared bottlenecks.</description>
  <artifact>mvn:org.scmptcp/scmptcp-api/@version@</artifact>
  <artifact>mvn:org.scmptcp/scmptcp-onos/@version@</artifact>
  <artifact>mvn:org.scmptcp/scmptcp-cli/@version@</artifact>
  <artifact>mvn:org.scmptcp/scmptcp-rest/@version@</artifact>
  <artifact>mvn:org.scmptcp/scmptcp-overlay/@version@</artifact>
  <artifact>mvn:org.scmptcp/scmptcp-dashboard/@version@</artifact>
</app>
