<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.2.0" name="scmptcp-@version@">
  <feature name="scmptcp" version="@version@" description="scMPTCP">
    <feature>onos-api</feature>
    <bundle>mvn:org.scmptcp/scmptcp-api/@version@</bundle>
    <bundle>mvn:org.scmptcp/scmptcp-onos/@version@</bundle>
    <bundle>mvn:org.scmptcp/scmptcp-cli/@version@</bundle>
    <bundle>mvn:org.scmptcp/scmptcp-rest/@version@</bundle>
    <bundle>mvn:org.scmptcp/scmptcp-overlay/@version@</bundle>
    <bundle>mvn:org.scmptcp/scmptcp-dashboard/@version@</bundle>
  </feature>
</features>
