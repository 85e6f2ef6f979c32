package org.scmptcp.app.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.scmptcp.api.ScmptcpException;

/** A file that operators may read and edit, and of which a cluster keeps a copy on every node. */
public final class ConfigFile {
    /** Replaces or deletes a file. */
    @FunctionalInterface
    public interface Change {
        void make() throws IOException;
    }

    /** Has a change to a file made, or refuses it. It is told whether an operator asked for the change. */
    @FunctionalInterface
    public interface Guard {
        void change(Path path, boolean byOperator, Change change) throws IOException;
    }

    private final Path path;
    private final Guard guard;

    public ConfigFile(Path path, Guard guard) {
        this.path = path;
        this.guard = guard;
    }

    /** Empty if the file is not there. The parser may throw {@link ScmptcpException}. */
    public <T> Optional<T> read(Function<InputStream, T> parser) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            return Optional.of(parser.apply(in));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (ScmptcpException e) {
            throw new IOException(e.field() + ": " + e.getMessage(), e);
        }
    }

    public void replace(boolean byOperator, AtomicFile.Content content) throws IOException {
        guard.change(path, byOperator, () -> AtomicFile.replace(path, content));
    }

    public void delete() throws IOException {
        guard.change(path, true, () -> Files.deleteIfExists(path));
    }

    public long writtenAtMs() throws IOException {
        return Files.getLastModifiedTime(path).toMillis();
    }

    public String problem(String verb, IOException cause) {
        return AtomicFile.problem(path, verb, cause);
    }
}
