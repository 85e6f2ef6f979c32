package org.scmptcp.app.json;

/** A value that an operator may write as a string or as a number, such as a port. */
public final class Term {
    public final String text;

    Term(String text) {
        this.text = text;
    }
}
