package org.scmptcp.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Maven keeps ONOS and OSGi away from the engine. This keeps away what the JDK offers. */
class ArchitectureTest {
    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("org.scmptcp.engine");

    @Test
    void hasNoThreadClockOrSocket() {
        noClasses().should().dependOnClassesThat().resideInAnyPackage("java.util.concurrent..", "java.time..")
                .orShould().dependOnClassesThat().haveNameMatching("java\\.lang\\.Thread|java\\.n.*(Socket|Channel)")
                .orShould().callMethod(System.class, "currentTimeMillis")
                .orShould().callMethod(System.class, "nanoTime")
                .check(ENGINE);
    }

    @Test
    void packagesDependOnEachOtherInOneDirection() {
        slices().matching("org.scmptcp.(**)").should().beFreeOfCycles().check(ENGINE);
    }
}
