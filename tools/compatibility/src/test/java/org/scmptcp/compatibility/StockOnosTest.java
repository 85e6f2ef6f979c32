package org.scmptcp.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every bundle in the .oar, against the jars that pom.xml lists for a release. */
class StockOnosTest {
    @ParameterizedTest
    @ValueSource(strings = {"2.5.6", "2.7.0"})
    void importsResolveAndWhatWeCallExists(String release) throws IOException {
        assertEquals(Set.of(), problems(platform(release)));
    }

    @Test
    void aMissingLibraryClassOrMethodIsNoticed() throws IOException {
        List<Archive> platform = platform("2.7.0");
        platform.removeIf(jar -> jar.name.startsWith("guava"));
        for (Archive jar : platform) {
            jar.files.remove("org/onosproject/net/DeviceId.class");
            for (String replaced : List.of("event/ListenerService", "net/packet/PacketContext")) {
                jar.files.computeIfPresent("org/onosproject/" + replaced + ".class",
                        (name, bytes) -> jar.files.get("org/onosproject/core/CoreService.class"));
            }
        }
        String problems = problems(platform).toString();
        for (String expected : List.of("import com.google.common.collect", "class org/onosproject/net/DeviceId",
                "member org/onosproject/net/packet/PacketContext.inPacket", "lacks registerApplication")) {
            assertTrue(problems.contains(expected), expected);
        }
    }

    private static Set<String> problems(List<Archive> platform) throws IOException {
        List<Archive> bundles = Archive.read(Path.of(System.getProperty("oar"))).jars();
        assertFalse(bundles.isEmpty());
        List<Archive> installed = new ArrayList<>(platform);
        installed.addAll(bundles);
        bundles.forEach(bundle -> installed.addAll(bundle.jars()));
        Linker linker = new Linker(installed);
        Set<String> problems = new TreeSet<>();
        bundles.forEach(bundle -> linker.problems(bundle).forEach(each -> problems.add(bundle.name + ": " + each)));
        return problems;
    }

    private static List<Archive> platform(String release) throws IOException {
        List<Archive> jars = new ArrayList<>();
        for (String folder : List.of("common", release)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(Path.of("target/platform", folder))) {
                for (Path file : files) {
                    jars.add(Archive.read(file));
                }
            }
        }
        return jars;
    }
}
