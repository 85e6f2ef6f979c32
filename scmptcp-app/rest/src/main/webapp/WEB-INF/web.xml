<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="http://java.sun.com/xml/ns/javaee" version="2.5">
  <display-name>scMPTCP REST API</display-name>

  <servlet>
    <servlet-name>api</servlet-name>
    <servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
    <init-param>
      <param-name>javax.ws.rs.Application</param-name>
      <param-value>org.scmptcp.rest.RestApplication</param-value>
    </init-param>
    <load-on-startup>1</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>api</servlet-name>
    <url-pattern>/*</url-pattern>
  </servlet-mapping>

  <servlet>
    <servlet-name>errors</servlet-name>
    <servlet-class>org.scmptcp.rest.ErrorPage</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>errors</servlet-name>
    <url-pattern>/error-page</url-pattern>
  </servlet-mapping>
  <error-page>
    <error-code>400</error-code>
    <location>/error-page</location>
  </error-page>
  <error-page>
    <error-code>401</error-code>
    <location>/error-page</location>
  </error-page>
  <error-page>
    <error-code>403</error-code>
    <location>/error-page</location>
  </error-page>

  <!-- The logins of ONOS's own API. The class Guard keeps writes for admins. -->
  <login-config>
    <auth-method>BASIC</auth-method>
    <realm-name>karaf</realm-name>
  </login-config>
  <security-role>
    <role-name>admin</role-name>
  </security-role>
  <security-role>
    <role-name>viewer</role-name>
  </security-role>
  <security-constraint>
    <web-resource-collection>
      <web-resource-name>everything</web-resource-name>
      <url-pattern>/*</url-pattern>
    </web-resource-collection>
    <auth-constraint>
      <role-name>admin</role-name>
      <role-name>viewer</role-name>
    </auth-constraint>
  </security-constraint>
</web-app>
