package mrspec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One of the job's classes, with some of its calls turned to {@link StandIns}.
 *
 * <p>Constants are added and changed, and no instruction moves, so all else in the file holds.
 */
final class ClassFile {
  /** What a task can leave in the class for the next. */
  enum Statics {
    NONE,
    /** Only final fields that hold Writables of numbers, such as a word count's {@code ONE}. */
    NUMBERS,
    ANY
  }

  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int METHOD = 10;
  private static final int NAME_AND_TYPE = 12;

  /** The size of each kind of constant after its tag. */
  private static final int[] SIZES = {
    0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private static final int CONSTANT_COUNT_AT = 8;

  /** From the start of a method whose first attribute is its code. */
  private static final int CODE_AT = 22;

  private static final String NUMBER_WRITABLES =
      "org/apache/hadoop/io/(Int|Long|Float|Double)Writable";

  private static final byte PUSH_MINUS_ONE = 0x02;
  private static final byte PUSH_BYTE = 0x10;
  private static final byte PUSH_SHORT = 0x11;
  private static final byte PUSH_WIDE_NUMBER = 0x14;
  private static final byte RETURN = (byte) 0xb1;
  private static final byte PUT_STATIC = (byte) 0xb3;
  private static final byte NEW = (byte) 0xbb;
  private static final byte DUP = 0x59;
  private static final byte INVOKE_SPECIAL = (byte) 0xb7;
  private static final byte INVOKE_STATIC = (byte) 0xb8;

  final byte[] bytes;

  final Statics statics;

  private final ByteBuffer file;

  /** Where each constant's tag stands. */
  private final int[] constants;

  private final int endOfConstants;
  private final Out addedBytes = new Out();
  private final DataOutputStream added = new DataOutputStream(addedBytes);
  private int constantCount;

  ClassFile(byte[] original) throws IOException {
    file = ByteBuffer.wrap(original);
    constantCount = file.getChar(CONSTANT_COUNT_AT);
    constants = new int[constantCount];
    endOfConstants = findConstants();
    statics = findStatics();
    for (int index = 1; index < constants.length; index++) {
      int tag = constants[index] == 0 ? 0 : file.get(constants[index]);

      if (tag == METHOD) {
        redirect(index);
      }
    }

    file.putChar(CONSTANT_COUNT_AT, (char) constantCount);
    Out whole = new Out();
    whole.write(original, 0, endOfConstants);
    whole.append(addedBytes).write(original, endOfConstants, original.length - endOfConstants);
    bytes = whole.toArray();
  }

  private int findConstants() {
    int position = CONSTANT_COUNT_AT + 2;
    for (int index = 1; index < constants.length; index++) {
      constants[index] = position;
      int tag = file.get(position);
      position += 1 + SIZES[tag] + (tag == UTF8 ? file.getChar(position + 1) : 0);
      if (tag == LONG || tag == DOUBLE) {
        index++;
      }
    }
    return position;
  }

  /** The first or second of the constants that a constant refers to. */
  private int part(int constant, int which) {
    return file.getChar(constants[constant] + 1 + 2 * which);
  }

  private String text(int constant) {
    return new String(file.array(), constants[constant] + 3, part(constant, 0), ISO_8859_1);
  }

  private void redirect(int method) throws IOException {
    int owner = part(method, 0);
    String ownerName = text(part(owner, 0));
    String name = text(part(part(method, 1), 0));
    String type = text(part(part(method, 1), 1));
    String standIn = StandIns.nameFor(ownerName + "." + name + type);
    if (standIn == null) {
      return;
    }
    int standIns = add(CLASS, addText(StandIns.class.getName().replace('.', '/')));
    if (name.equals("<init>")) {
      int factory = add(NAME_AND_TYPE, addText(standIn), addText("()L" + ownerName + ";"));
      replaceConstruction(owner, method, add(METHOD, standIns, factory));
    } else {
      int sameType = add(NAME_AND_TYPE, addText(standIn), addText(type));
      file.putChar(constants[method] + 1, (char) standIns)
          .putChar(constants[method] + 3, (char) sameType);
    }
  }

  /** Every {@code new, dup, invokespecial} becomes {@code invokestatic} and four {@code nop}s. */
  private void replaceConstruction(int owner, int constructor, int factory) {
    int length = 7;
    for (int at = endOfConstants; at + length <= file.limit(); at++) {
      if (file.get(at) == NEW
          && file.getChar(at + 1) == owner
          && file.get(at + 3) == DUP
          && file.get(at + 4) == INVOKE_SPECIAL
          && file.getChar(at + 5) == constructor) {
        Arrays.fill(file.array(), at, at + length, (byte) 0);
        file.put(at, INVOKE_STATIC).putChar(at + 1, (char) factory);
      }
    }
  }

  private int addText(String text) throws IOException {
    added.write(UTF8);
    added.writeUTF(text);
    return constantCount++;
  }

  private int add(int tag, int... parts) throws IOException {
    added.write(tag);
    for (int part : parts) {
      added.writeChar(part);
    }
    return constantCount++;
  }

  private Statics findStatics() {
    // After the constants come the class's flags, its name, its superclass and its interfaces.
    int position = endOfConstants + 6;
    position += 2 + 2 * file.getChar(position);
    int fields = file.getChar(position);
    for (position += 2; fields > 0; fields--, position = endOfMember(position)) {
      int flags = file.getChar(position);
      if (Modifier.isStatic(flags) && !Modifier.isFinal(flags)) {
        return Statics.ANY;
      }
    }
    int methods = file.getChar(position);
    for (position += 2; methods > 0; methods--, position = endOfMember(position)) {
      if (text(file.getChar(position + 2)).equals("<clinit>")) {
        boolean startsWithCode = text(file.getChar(position + 8)).equals("Code");
        return startsWithCode && onlyMakesNumbers(position + CODE_AT)
            ? Statics.NUMBERS
            : Statics.ANY;
      }
    }
    return Statics.NONE;
  }

  private int endOfMember(int start) {
    int position = start + 8;
    for (int attributes = file.getChar(start + 6); attributes > 0; attributes--) {
      position += 6 + file.getInt(position + 2);
    }
    return position;
  }

  /** Whether the code here does nothing but fill this class's fields as {@link Statics} says. */
  private boolean onlyMakesNumbers(int start) {
    String ownName = text(part(file.getChar(endOfConstants + 2), 0));
    for (int at = start; file.get(at) != RETURN; ) {
      byte operation = file.get(at);
      if (operation == INVOKE_SPECIAL || operation == PUT_STATIC) {
        String owner = text(part(part(file.getChar(at + 1), 0), 0));
        if (operation == PUT_STATIC ? !owner.equals(ownName) : !owner.matches(NUMBER_WRITABLES)) {
          return false;
        }
        at += 3;
      } else if (operation == NEW || operation == PUSH_SHORT || operation == PUSH_WIDE_NUMBER) {
        at += 3;
      } else if (operation == PUSH_BYTE) {
        at += 2;
      } else if (operation == DUP || (operation >= PUSH_MINUS_ONE && operation < PUSH_BYTE)) {
        at += 1;
      } else {
        return false;
      }
    }
    return true;
  }
}
