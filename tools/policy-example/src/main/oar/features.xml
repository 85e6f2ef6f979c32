<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.2.0" name="example-policy-1.0.0">
  <feature name="example-policy" version="1.0.0" description="Least delay">
    <bundle>mvn:org.example/policy/1.0.0</bundle>
  </feature>
</features>
