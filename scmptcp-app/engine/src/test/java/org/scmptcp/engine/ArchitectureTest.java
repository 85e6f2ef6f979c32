package org.scmptcp.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    /** From the bottom. A package uses only those before it, and the root package uses them all. */
    private static final List<String> LAYERS = List.of("util", "wire", "topology", "load", "sflow", "routing",
            "utility", "settings", "label", "decision", "store", "operate", "plan", "core", "plugin", "network",
            "pipeline", "flow", "rules", "steering", "balance", "reroute", "handshake", "report", "whatif");
    private static final int MAX_CLASSES = 20;
    private static final String ROOT = "org.scmptcp.engine";
    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages(ROOT);

    /** Maven keeps ONOS and OSGi away from the engine. This keeps away what the JDK offers. */
    @Test
    void hasNoThreadClockOrSocket() {
        noClasses().should().dependOnClassesThat().resideInAnyPackage("java.util.concurrent..", "java.time..")
                .orShould().dependOnClassesThat().haveNameMatching("java\\.lang\\.Thread|java\\.n.*(Socket|Channel)")
                .orShould().callMethod(System.class, "currentTimeMillis")
                .orShould().callMethod(System.class, "nanoTime")
                .check(ENGINE);
    }

    @Test
    void packagesUseOnlyThoseBelow() {
        ENGINE.forEach(type -> type.getDirectDependenciesFromSelf().stream()
                .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                .forEach(use -> assertTrue(layer(use.getTargetClass()) <= layer(type), use::getDescription)));
    }

    @Test
    void packagesAreSmallAndSayWhatTheyHold() {
        for (JavaPackage each : ENGINE.getPackage(ROOT).getSubpackages()) {
            assertTrue(each.getClasses().stream().filter(type -> type.isTopLevelClass() && !type.isArray()
                    && !type.getSimpleName().matches("AutoValue_.*|package-info")).count() <= MAX_CLASSES,
                    each.getName());
            assertTrue(Files.exists(Path.of("src/main/java", each.getName().replace('.', '/'), "package-info.java")),
                    each.getName());
        }
    }

    @Test
    void noPackageWritesTheFieldsOfAnother() {
        fields().that().arePublic().should().beFinal().check(ENGINE);
    }

    /** Many read this state, and Java cannot keep its setters from them. */
    @ParameterizedTest
    @CsvSource({"network.Network, setTopology, Handovers", "network.Network, setDrains, Drains",
        "network.Network, place|forget, HostTracker", "network.PlanSchedule, set|setEnding, Handovers",
        "network.RecoveryPhase, begin|end.*, Recovery", "flow.FlowTable, setRoute, RoutePlanner",
        "flow.FlowTable, remove, FlowLifecycle", "rules.Steering, setBroken|rewrite|revert, MoveQueue"})
    void sharedStateHasOneWriter(String type, String setters, String writer) {
        assertEquals(Set.of(writer), ENGINE.get(ROOT + "." + type).getMethods().stream()
                .filter(method -> method.getName().matches(setters))
                .flatMap(method -> method.getAccessesToSelf().stream())
                .map(access -> access.getOriginOwner().getSimpleName()).collect(toSet()));
    }

    private static int layer(JavaClass type) {
        String name = type.getPackageName();
        int layer = name.equals(ROOT) ? LAYERS.size() : LAYERS.indexOf(name.substring(ROOT.length() + 1));
        assertTrue(layer >= 0, () -> name + " has no place among the layers");
        return layer;
    }
}
