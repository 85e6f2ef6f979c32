<?xml version="1.0" encoding="UTF-8"?>
<app name="org.example.policy" origin="scMPTCP" version="1.0.0" title="Least delay" category="Traffic Engineering"
     featuresRepo="mvn:org.example/policy/1.0.0/xml/features" features="example-policy" apps="org.scmptcp.app">
  <description>An example of a routing policy that is plugged into scMPTCP.</description>
  <artifact>mvn:org.example/policy/1.0.0</artifact>
</app>
