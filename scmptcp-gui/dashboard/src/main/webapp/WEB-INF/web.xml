<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="http://java.sun.com/xml/ns/javaee" version="2.5">
  <display-name>scMPTCP dashboard</display-name>

  <security-constraint>
    <web-resource-collection>
      <web-resource-name>Every page</web-resource-name>
      <url-pattern>/*</url-pattern>
    </web-resource-collection>
    <auth-constraint>
      <role-name>admin</role-name>
      <role-name>viewer</role-name>
    </auth-constraint>
  </security-constraint>
  <security-role>
    <role-name>admin</role-name>
  </security-role>
  <security-role>
    <role-name>viewer</role-name>
  </security-role>
  <!-- The REST API's realm, so that the browser asks once. -->
  <login-config>
    <auth-method>BASIC</auth-method>
    <realm-name>karaf</realm-name>
  </login-config>

  <servlet>
    <servlet-name>pages</servlet-name>
    <servlet-class>org.scmptcp.dashboard.PageServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>pages</servlet-name>
    <url-pattern>/*</url-pattern>
  </servlet-mapping>
</web-app>
