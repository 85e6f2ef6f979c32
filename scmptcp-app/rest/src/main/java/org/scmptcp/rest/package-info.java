/** The REST API. It checks and translates requests; every decision is the service's. */
package org.scmptcp.rest;
