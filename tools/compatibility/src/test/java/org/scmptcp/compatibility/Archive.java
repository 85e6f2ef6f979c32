package org.scmptcp.compatibility;

import aQute.bnd.header.Parameters;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** A jar or an .oar, in memory. */
final class Archive {
    final String name;
    final Map<String, byte[]> files = new TreeMap<>();

    private Archive(String name, byte[] bytes) {
        this.name = name.substring(name.lastIndexOf('/') + 1);
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bytes))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                files.put(entry.getName(), zip.readAllBytes());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(name, e);
        }
    }

    static Archive read(Path file) throws IOException {
        return new Archive(file.toString(), Files.readAllBytes(file));
    }

    List<Archive> jars() {
        return files.entrySet().stream().filter(file -> file.getKey().endsWith(".jar"))
                .map(file -> new Archive(file.getKey(), file.getValue())).collect(Collectors.toList());
    }

    Parameters header(String header) {
        try {
            Manifest manifest = new Manifest(new ByteArrayInputStream(files.get("META-INF/MANIFEST.MF")));
            return new Parameters(manifest.getMainAttributes().getValue(header));
        } catch (IOException e) {
            throw new UncheckedIOException(name, e);
        }
    }
}
