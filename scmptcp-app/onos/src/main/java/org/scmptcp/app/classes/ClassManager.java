package org.scmptcp.app.classes;

import static java.util.stream.Collectors.toUnmodifiableList;
import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;
import static org.scmptcp.api.ScmptcpException.Kind.NOT_FOUND;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.json.StrictJson;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.store.ConfigFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The classes in force: the stored ones, and then the configured ones. A change is checked and stored on its caller's
 * thread, and only then given to the engine.
 */
public final class ClassManager {
    public static final String FILE_NAME = "scmptcp-classes.json";

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final EngineLoop loop;
    private final ConfigFile file;
    private List<TrafficClass> stored = List.of();
    private List<TrafficClass> configured = List.of();
    private volatile List<ClassInfo> inForce = List.of();
    private volatile Warning unreadable;

    public ClassManager(EngineLoop loop, ConfigFile file) {
        this.loop = loop;
        this.file = file;
    }

    /** Reads the stored classes. They come into force with the configured ones, at {@link ClassConfigWatcher#serve}. */
    public synchronized void start() {
        try {
            stored = file.read(ClassFormat::read).orElse(List.of());
        } catch (IOException e) {
            unreadable = WarningKind.CLASSES_UNREADABLE.warning(file.problem("read", e));
            log.warn("{}", unreadable.text());
        }
    }

    public List<ClassInfo> list() {
        return inForce;
    }

    public List<ClassInfo> load(InputStream json) {
        return store(ClassFormat.read(json));
    }

    public List<ClassInfo> clear() {
        return store(List.of());
    }

    public synchronized List<ClassInfo> put(TrafficClass given, Optional<String> before) {
        List<TrafficClass> changed = editable();
        int place = indexOf(changed, given.name());
        int wanted = before.map(name -> requireStored("before", name)).orElse(place < 0 ? changed.size() : place);
        changed.add(wanted, given);
        if (place >= 0) {
            changed.remove(place < wanted ? place : place + 1);
        }
        return store(TrafficClass.checkList(changed));
    }

    public synchronized List<ClassInfo> remove(String name) {
        List<TrafficClass> changed = editable();
        changed.remove(requireStored("name", name));
        return store(changed);
    }

    synchronized void configured(List<TrafficClass> classes) {
        configured = classes;
        apply();
    }

    /** Takes no lock, since the engine's thread calls it. */
    public Optional<Warning> warning() {
        return Optional.ofNullable(unreadable);
    }

    /** An edit of one class must not cost the others, which are in a file that may yet be repaired. */
    private List<TrafficClass> editable() {
        CONFLICT.unless(unreadable == null, ClassFormat.KEY,
                "the stored classes cannot be read; load a whole list, or clear them");
        return new ArrayList<>(stored);
    }

    private int requireStored(String field, String name) {
        int place = indexOf(stored, name);
        CONFLICT.unless(place >= 0 || indexOf(configured, name) < 0, field,
                "%s is in the network configuration, whose classes come last and are changed there",
                StrictJson.quote(name));
        NOT_FOUND.unless(place >= 0, field, "no class is called %s", StrictJson.quote(name));
        return place;
    }

    private synchronized List<ClassInfo> store(List<TrafficClass> classes) {
        try {
            if (classes.isEmpty()) {
                file.delete();
            } else {
                file.replace(true, out -> ClassFormat.write(classes, out));
            }
        } catch (IOException e) {
            throw new IllegalStateException(file.problem("written", e) + " Nothing was changed.", e);
        }
        unreadable = null;
        stored = classes;
        apply();
        return inForce;
    }

    private void apply() {
        inForce = Stream.concat(stored.stream().map(each -> ClassInfo.of(each, ClassInfo.Source.STORED)),
                configured.stream().filter(each -> indexOf(stored, each.name()) < 0)
                        .map(each -> ClassInfo.of(each, ClassInfo.Source.CONFIGURED))).collect(toUnmodifiableList());
        List<TrafficClass> classes = Lists.transform(inForce, ClassInfo::trafficClass);
        loop.insist((engine, nowMs) -> engine.classesChanged(nowMs, classes));
    }

    private static int indexOf(List<TrafficClass> classes, String name) {
        return Iterables.indexOf(classes, each -> each.name().equals(name));
    }
}
