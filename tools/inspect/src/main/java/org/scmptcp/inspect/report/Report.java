package org.scmptcp.inspect.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;

/** Takes findings in any order, and writes each section sorted by their field {@code packet}. */
public interface Report {
    void add(Section section, ObjectNode finding);

    /** Writes the whole report, once. The summary's fields describe the file. */
    void write(ObjectNode summary, OutputStream out) throws IOException;
}
