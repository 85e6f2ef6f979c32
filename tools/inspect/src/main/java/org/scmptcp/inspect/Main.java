package org.scmptcp.inspect;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.inspect.capture.CaptureException;
import org.scmptcp.inspect.report.JsonReport;
import org.scmptcp.inspect.report.Report;
import org.scmptcp.inspect.report.TextReport;

/**
 * The program behind {@code tools/scmptcp inspect}, which checks the options and passes them as system properties.
 * The capture comes on standard input, because Java cannot open every file name in every locale. Warnings and errors
 * go to standard error, one to a line, for the launcher to put the file's name before.
 */
public final class Main {
    private Main() {
    }

    public static void main(String[] args) {
        Report report = Boolean.getBoolean("json") ? new JsonReport() : new TextReport(Integer.getInteger("limit"));
        Filter filter = new Filter(Optional.ofNullable(System.getProperty("host")).map(Address::parse).orElse(null),
                Integer.getInteger("port"));
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16)) {
            ObjectNode summary = Inspection.run(
                    new FileInputStream(FileDescriptor.in), report, filter, Integer.getInteger("maxFlows"));
            summary.get("warnings").forEach(warning -> System.err.println(warning.asText()));
            report.write(summary, out);
        } catch (CaptureException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        } catch (IOException | UncheckedIOException e) {
            System.err.println("the report cannot be written: " + e.getMessage());
            System.exit(1);
        }
    }
}
