package org.scmptcp.runtime.weaver;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Keeps a malformed frame from disconnecting its switch. ONOS 2.5.6 parses each packet-in to pick a queue by its
 * Ethernet type, and closes the channel if the parser fails. In place of that parse, this puts
 * {@code new Ethernet().setEtherType(ByteBuffer.wrap(Arrays.copyOf(packetIn.getData(), 14)).getShort(12))}.
 */
final class HeaderOnlyClassification extends MethodVisitor {
    private static final String PACKET_IN = "org/projectfloodlight/openflow/protocol/OFPacketIn";
    private static final String ETHERNET = "org/onlab/packet/Ethernet";
    private static final String BUFFER = "java/nio/ByteBuffer";
    private static final int TYPE_OFFSET = 12;

    HeaderOnlyClassification(MethodVisitor next) {
        super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
        if (!name.equals("parsePacketInMessage")) {
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
            return;
        }
        // The stack holds the call's receiver and the message. Only the message is needed.
        super.visitInsn(Opcodes.SWAP);
        super.visitInsn(Opcodes.POP);
        super.visitTypeInsn(Opcodes.CHECKCAST, PACKET_IN);
        super.visitMethodInsn(Opcodes.INVOKEINTERFACE, PACKET_IN, "getData", "()[B", true);
        super.visitLdcInsn(TYPE_OFFSET + Short.BYTES);
        super.visitMethodInsn(Opcodes.INVOKESTATIC, "java/util/Arrays", "copyOf", "([BI)[B", false);
        super.visitMethodInsn(Opcodes.INVOKESTATIC, BUFFER, "wrap", "([B)L" + BUFFER + ";", false);
        super.visitLdcInsn(TYPE_OFFSET);
        super.visitMethodInsn(Opcodes.INVOKEVIRTUAL, BUFFER, "getShort", "(I)S", false);
        super.visitTypeInsn(Opcodes.NEW, ETHERNET);
        super.visitInsn(Opcodes.DUP);
        super.visitMethodInsn(Opcodes.INVOKESPECIAL, ETHERNET, "<init>", "()V", false);
        super.visitInsn(Opcodes.SWAP);
        super.visitMethodInsn(Opcodes.INVOKEVIRTUAL, ETHERNET, "setEtherType", "(S)L" + ETHERNET + ";", false);
    }
}
