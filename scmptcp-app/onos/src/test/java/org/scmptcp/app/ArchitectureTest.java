package org.scmptcp.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.engine.Tools;

/** Keeps the bundle in layers. Since each package uses only earlier ones, there is no cycle. */
class ArchitectureTest {
    private static final String ROOT = "org.scmptcp.app";
    /** From the bottom. The root package is on top. */
    private static final List<String> LAYERS = Stream.of(".runtime", ".json", ".store", ".cluster", ".audit",
            ".plugin", ".settings", ".sflow", ".topology", ".plan", ".classes", ".pipeline", ".driver", ".label",
            ".recovery", ".foreign", ".packet", ".install", ".relay", ".whatif", ".service", "")
            .map(ROOT::concat).collect(toList());
    private static final int MAX_CLASSES = 20;
    private static final JavaClasses BUNDLE =
            new ClassFileImporter().withImportOption(new ImportOption.DoNotIncludeTests()).importPackages(ROOT);

    @Test
    void eachPackageUsesOnlyThoseBelowIt() {
        for (int at = 1; at < LAYERS.size(); at++) {
            noClasses().that().resideInAPackage(LAYERS.get(at - 1)).should().dependOnClassesThat()
                    .resideInAnyPackage(LAYERS.subList(at, LAYERS.size()).toArray(String[]::new)).check(BUNDLE);
        }
    }

    @Test
    void eachPackageIsALayerThatIsSmallAndSaysWhatBelongsThere() {
        Map<String, Long> sizes = BUNDLE.stream().filter(JavaClass::isTopLevelClass)
                .filter(type -> !type.getSimpleName().contains("AutoValue_"))
                .collect(groupingBy(JavaClass::getPackageName, Collectors.counting()));
        assertEquals(Set.copyOf(LAYERS), sizes.keySet());
        sizes.forEach((name, size) -> {
            assertTrue(size <= MAX_CLASSES, name + " has " + size + " classes");
            assertTrue(Files.exists(Path.of("src/main/java", name.replace('.', '/'), "package-info.java")), name);
        });
    }

    @Test
    void theToolsWaysRoundTheEnginesDefencesAreNotUsed() {
        noClasses().should().dependOnClassesThat().belongToAnyOf(Tools.class).check(BUNDLE);
    }

    @Test
    void everyExecutorIsAWorker() {
        noClasses().that().doNotBelongToAnyOf(Worker.class).should().dependOnClassesThat()
                .belongToAnyOf(Executors.class, ThreadPoolExecutor.class, ScheduledThreadPoolExecutor.class)
                .check(BUNDLE);
    }
}
