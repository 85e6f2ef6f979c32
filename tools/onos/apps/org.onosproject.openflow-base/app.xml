<?xml version="1.0" encoding="UTF-8"?>
<!-- Applications that use the OpenFlow controller require it by this name. Its feature is installed at boot. -->
<app name="org.onosproject.openflow-base" origin="scMPTCP" version="2.5.6" title="OpenFlow Base Provider"
     category="Provider" features="onos-openflow">
  <description>ONOS's OpenFlow controller, with the providers of the bundled ONOS.</description>
</app>
