package org.scmptcp.app;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.ScmptcpException;

/** The file that holds the loaded contact plan, beside the {@link OrderFile}. It is itself a plan, with its format. */
final class PlanFile {
    static final Path DEFAULT = OrderFile.DEFAULT.resolveSibling("scmptcp-plan.json");

    /** As it is written here, a plan may be longer than it came. The limits on its entries keep it below this. */
    private static final long MAX_BYTES = 8L * PlanInfo.MAX_BYTES;

    private final Path path;
    private final WholeFile.Guard guard;

    PlanFile(Path path, WholeFile.Guard guard) {
        this.path = path;
        this.guard = guard;
    }

    Optional<PlanDocument> read() throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            return Optional.of(PlanReader.read(in, MAX_BYTES));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (ScmptcpException e) {
            throw new IOException(e.field() + ": " + e.getMessage(), e);
        }
    }

    void write(PlanDocument document) throws IOException {
        guard.change(path, true, () -> WholeFile.replace(path, out -> PlanWriter.write(document, out)));
    }

    long writtenAtMs() throws IOException {
        return Files.getLastModifiedTime(path).toMillis();
    }

    void delete() throws IOException {
        guard.change(path, true, () -> Files.deleteIfExists(path));
    }

    String problem(String verb, IOException cause) {
        return WholeFile.problem(path, verb, cause);
    }
}
