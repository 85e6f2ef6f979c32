package org.scmptcp.runtime.loopback;

import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.hooks.weaving.WeavingHook;
import org.osgi.framework.hooks.weaving.WovenClass;

/**
 * Makes ONOS's OpenFlow and cluster servers bind the loopback address.
 *
 * <p>They bind every interface and have no setting for it, so their calls to Netty are changed as the classes load.
 * The jars stay as published, and there is no moment at which a port is open to the network.
 */
public final class LoopbackWeaver implements BundleActivator, WeavingHook {
    private static final Set<String> SERVERS = Set.of(
            "org.onosproject.openflow.controller.impl.Controller",
            "io.atomix.cluster.messaging.impl.NettyMessagingService",
            "io.atomix.cluster.messaging.impl.NettyUnicastService");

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
        if (!SERVERS.contains(woven.getClassName())) {
            return;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(woven.getBytes()).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new BindRewriter(super.visitMethod(access, name, type, generic, thrown));
            }
        }, 0);
        woven.setBytes(writer.toByteArray());
    }

    /** Turns {@code bind(port)} into {@code bind(LOOPBACK, port)}, and the wildcard address into loopback. */
    private static final class BindRewriter extends MethodVisitor {
        private static final String LOOPBACK = "127.0.0.1";

        BindRewriter(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitLdcInsn(Object constant) {
            super.visitLdcInsn("0.0.0.0".equals(constant) ? LOOPBACK : constant);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
            if (owner.startsWith("io/netty/bootstrap/") && name.equals("bind") && type.startsWith("(I)")) {
                super.visitLdcInsn(LOOPBACK);
                super.visitInsn(Opcodes.SWAP);
                super.visitMethodInsn(opcode, owner, name, "(Ljava/lang/String;" + type.substring(1), onInterface);
            } else {
                super.visitMethodInsn(opcode, owner, name, type, onInterface);
            }
        }
    }
}
