/**
 * The steered flows and the connections that they belong to: their tables, rates, histories and pins. Other packages
 * read a flow, and change it only through these tables.
 */
package org.scmptcp.engine.flow;
