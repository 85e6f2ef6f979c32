package org.scmptcp.runtime.weaver;

import java.util.Map;
import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.hooks.weaving.WeavingHook;
import org.osgi.framework.hooks.weaving.WovenClass;
import org.scmptcp.runtime.weaver.hook.RoleStatus;

/** Changes a few classes of ONOS and Atomix as they load, where there is no setting. The jars stay as published. */
public final class Weaver implements BundleActivator, WeavingHook {
    private static final UnaryOperator<MethodVisitor> ON_LISTEN_ADDRESS =
            next -> new AddressBinding(next, "scmptcp.listenAddress");
    private static final UnaryOperator<MethodVisitor> ON_NODE_ADDRESS =
            next -> new AddressBinding(next, "scmptcp.nodeAddress");
    private static final Map<String, UnaryOperator<MethodVisitor>> CHANGES = Map.of(
            "org.onosproject.openflow.controller.impl.Controller", ON_LISTEN_ADDRESS,
            "org.onosproject.openflow.controller.impl.OFChannelHandler", HeaderOnlyClassification::new,
            "org.onosproject.openflow.controller.impl.OFMessageDecoder", RoleStatusFilter::new,
            "io.atomix.cluster.messaging.impl.NettyMessagingService", ON_NODE_ADDRESS,
            "io.atomix.cluster.messaging.impl.NettyUnicastService", ON_NODE_ADDRESS,
            "io.atomix.core.cache.CacheConfig", LargerCaches::new,
            "io.atomix.protocols.raft.partition.impl.RaftPartitionServer", QuickElection::new);

    @Override
    public void start(BundleContext context) {
        context.registerService(WeavingHook.class, this, null);
    }

    @Override
    public void stop(BundleContext context) {
        // The framework unregisters the hook.
    }

    @Override
    public void weave(WovenClass woven) {
        UnaryOperator<MethodVisitor> change = CHANGES.get(woven.getClassName());
        if (change == null) {
            return;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(woven.getBytes()).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return change.apply(super.visitMethod(access, name, type, generic, thrown));
            }
        }, 0);
        woven.setBytes(writer.toByteArray());
        woven.getDynamicImports().add(RoleStatus.class.getPackageName());
    }
}
