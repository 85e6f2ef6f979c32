package org.scmptcp.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Function;
import org.scmptcp.api.ScmptcpException;

/** The file on ONOS's machine that a command's {@code --load} names. */
final class LocalFile {
    private static final String FIELD = "load";

    private LocalFile() {
    }

    static <T> T read(String file, Function<InputStream, T> reader) {
        try {
            Path path = Path.of(file).toAbsolutePath();
            // A pipe or a device might never end.
            if (!Files.isRegularFile(path)) {
                throw new ScmptcpException.NotFound(FIELD, Screen.plain("ONOS sees no file " + path));
            }
            try (InputStream content = Files.newInputStream(path)) {
                return reader.apply(content);
            }
        } catch (IOException | InvalidPathException e) {
            throw new ScmptcpException.BadInput(FIELD, Screen.plain(file + " cannot be read: "
                    + (e instanceof AccessDeniedException ? "ONOS's user has no permission" : e.getMessage())));
        }
    }
}
