/**
 * Answers to the operator's questions. Nothing is put into words during a handshake: the engine records a few values,
 * and the text and the alternatives are made when they are asked for.
 */
package org.scmptcp.engine.report;
