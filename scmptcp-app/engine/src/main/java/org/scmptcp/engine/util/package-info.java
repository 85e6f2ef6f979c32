/** The engine's one scheduler, one rate limiter and one kind of bounded table. None knows of networks. */
package org.scmptcp.engine.util;
