package org.scmptcp.compatibility;

import static java.util.stream.Collectors.toList;

import aQute.bnd.header.Attrs;
import aQute.bnd.version.Version;
import aQute.bnd.version.VersionRange;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Says what OSGi and the JVM would refuse, without running anything: they find a missing method only at its call. */
final class Linker {
    private final Map<String, List<Version>> exports = new HashMap<>();
    private final Map<String, byte[]> classFiles = new HashMap<>();
    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();

    Linker(List<Archive> installed) {
        for (Archive jar : installed) {
            jar.header("Export-Package").forEach((name, attributes) -> exports
                    .computeIfAbsent(name.replace("~", ""), key -> new ArrayList<>())
                    .add(Version.parseVersion(attributes.getVersion())));
            jar.files.forEach((name, bytes) -> classFiles.put(name.replace("WEB-INF/classes/", ""), bytes));
        }
    }

    Set<String> problems(Archive bundle) {
        Set<String> problems = new TreeSet<>();
        Map<String, Attrs> imports = bundle.header("Import-Package");
        imports.forEach((name, attributes) -> {
            if (!"optional".equals(attributes.get("resolution:")) && !isExported(name, attributes.getVersion())) {
                problems.add("import " + name + " " + attributes.getVersion());
            }
        });
        bundle.files.forEach((file, bytes) -> {
            if (file.endsWith(".class") && !file.startsWith("META-INF/")) {
                ClassNode type = new ClassNode();
                new ClassReader(bytes).accept(new ClassRemapper(type, new References(imports.keySet(), problems)), 0);
                classes.put(type.name, Optional.of(type));
                if ((type.version & 0xffff) > Opcodes.V11) {
                    problems.add("newer than Java 11: " + type.name);
                }
                unimplemented(type).forEach(method -> problems.add(type.name + " lacks " + method));
            }
        });
        return problems;
    }

    private boolean isExported(String name, String range) {
        boolean inJdk = ModuleLayer.boot().modules().stream().anyMatch(module -> module.isExported(name));
        return inJdk || exports.getOrDefault(name, List.of()).stream()
                .anyMatch(version -> range == null || new VersionRange(range).includes(version));
    }

    /** A later release may add a method to an interface that we implement. */
    private Stream<String> unimplemented(ClassNode type) {
        if (Modifier.isAbstract(type.access)) {
            return Stream.empty();
        }
        List<MethodNode> methods = lineage(type.name).flatMap(each -> each.methods.stream()).collect(toList());
        return methods.stream().map(method -> method.name + method.desc).distinct().filter(signature -> methods.stream()
                .noneMatch(each -> !Modifier.isAbstract(each.access) && signature.equals(each.name + each.desc)));
    }

    private Stream<ClassNode> lineage(String name) {
        return find(name).stream().flatMap(type -> Stream.concat(Stream.of(type),
                Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream()).flatMap(this::lineage)));
    }

    private Optional<ClassNode> find(String name) {
        return classes.computeIfAbsent(name, key -> {
            try (InputStream inJdk = ClassLoader.getPlatformClassLoader().getResourceAsStream(name + ".class")) {
                byte[] file = inJdk == null ? classFiles.get(name + ".class") : inJdk.readAllBytes();
                return Optional.ofNullable(file).map(bytes -> {
                    ClassNode type = new ClassNode();
                    new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
                    return type;
                });
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Renames nothing: a remapper is ASM's way to see every reference in a class, those in lambdas included. */
    private final class References extends Remapper {
        private final Set<String> imported;
        private final Set<String> problems;

        References(Set<String> imported, Set<String> problems) {
            this.imported = imported;
            this.problems = problems;
        }

        @Override
        public String map(String type) {
            if (isImported(type) && find(type).isEmpty()) {
                problems.add("class " + type);
            }
            return type;
        }

        @Override
        public String mapMethodName(String owner, String name, String descriptor) {
            return member(owner, name, descriptor, lineage(owner)
                    .filter(type -> !name.equals("<init>") || type.name.equals(owner))
                    .flatMap(type -> type.methods.stream()).map(method -> method.name + method.desc));
        }

        @Override
        public String mapFieldName(String owner, String name, String descriptor) {
            return member(owner, name, descriptor,
                    lineage(owner).flatMap(type -> type.fields.stream()).map(field -> field.name + field.desc));
        }

        private String member(String owner, String name, String descriptor, Stream<String> known) {
            // An inherited member is referred to under our own class's name.
            boolean checked = isImported(owner) || owner.startsWith("org/scmptcp/");
            if (checked && known.noneMatch((name + descriptor)::equals)) {
                problems.add("member " + owner + "." + name + descriptor);
            }
            return name;
        }

        private boolean isImported(String type) {
            return imported.contains(type.substring(0, Math.max(0, type.lastIndexOf('/'))).replace('/', '.'));
        }
    }
}
