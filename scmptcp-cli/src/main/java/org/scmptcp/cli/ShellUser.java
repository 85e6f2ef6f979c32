package org.scmptcp.cli;

import java.security.AccessController;
import java.security.Principal;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.security.auth.Subject;
import org.scmptcp.api.Caller;

/**
 * Who has logged in to the shell, found where Karaf finds it for its own commands. Karaf's access lists would not do:
 * they go by a command's name and its words, and leave open whatever they do not list.
 */
final class ShellUser {
    /** The classes are known by name, so that the bundle needs no package of one version of Karaf. */
    private static final String PRINCIPALS = "org.apache.karaf.jaas.boot.principal.";

    private ShellUser() {
    }

    /** A command that runs under no login may only look. */
    static Caller current() {
        Set<Principal> principals = Optional.ofNullable(Subject.getSubject(AccessController.getContext()))
                .map(Subject::getPrincipals).orElse(Set.of());
        return Caller.of(Caller.FrontEnd.SHELL, names(principals, "UserPrincipal").findFirst(),
                names(principals, "RolePrincipal").anyMatch(Caller.ADMIN::equals));
    }

    private static Stream<String> names(Set<Principal> principals, String type) {
        return principals.stream()
                .filter(each -> Stream.<Class<?>>iterate(each.getClass(), at -> at != null, Class::getSuperclass)
                        .anyMatch(at -> at.getName().equals(PRINCIPALS + type)))
                .map(Principal::getName);
    }
}
