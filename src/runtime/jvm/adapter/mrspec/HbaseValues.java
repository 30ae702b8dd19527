package mrspec;

import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.util.Bytes;

/** HBase's rows as mappings from {@code family:qualifier} to a value. */
final class HbaseValues extends Optionals.Hbase {
  /** The key that was made last. A spec gives it right before its row. */
  private byte[] row = Bytes.toBytes("row");

  @Override
  boolean owns(Object object) {
    return object instanceof Mutation
        || object instanceof Result
        || object instanceof Cell
        || object instanceof ImmutableBytesWritable;
  }

  @Override
  Object plain(Object object) {
    if (object instanceof ImmutableBytesWritable) {
      return shown(((ImmutableBytesWritable) object).copyBytes());
    }
    List<Cell> cells = new ArrayList<>();
    if (object instanceof Mutation) {
      ((Mutation) object).getFamilyCellMap().values().forEach(cells::addAll);
    } else if (object instanceof Cell) {
      cells.add((Cell) object);
    } else if (!((Result) object).isEmpty()) {
      cells.addAll(((Result) object).listCells());
    }
    Map<String, Object> columns = new TreeMap<>();
    for (Cell cell : cells) {
      String column =
          Bytes.toString(CellUtil.cloneFamily(cell))
              + ":"
              + Bytes.toString(CellUtil.cloneQualifier(cell));
      columns.put(column, object instanceof Delete ? null : shown(CellUtil.cloneValue(cell)));
    }
    return object instanceof Delete && columns.isEmpty() ? null : columns;
  }

  /** No text starts with the byte 0 or 255, and most whole numbers in binary do. */
  private static Object shown(byte[] bytes) {
    boolean isNumber =
        (bytes.length == Long.BYTES || bytes.length == Integer.BYTES)
            && (bytes[0] == 0 || bytes[0] == -1);
    if (isNumber) {
      return bytes.length == Long.BYTES ? Bytes.toLong(bytes) : Bytes.toInt(bytes);
    }
    String text = Bytes.toString(bytes);
    return Arrays.equals(Bytes.toBytes(text), bytes) ? text : Bytes.toStringBinary(bytes);
  }

  @Override
  Object rowOf(Object mutation) throws IOException {
    if (!(mutation instanceof Put || mutation instanceof Delete)) {
      throw new IOException("a table takes only a Put or a Delete, and not " + mutation);
    }
    if (mutation instanceof Put && ((Put) mutation).isEmpty()) {
      throw new IOException("HBase refuses a Put with no columns");
    }
    return shown(((Mutation) mutation).getRow());
  }

  @Override
  Object make(Object typed, Type type, String role, Configuration conf) throws IOException {
    if (typed instanceof String && role.endsWith(".key")) {
      row = Bytes.toBytesBinary((String) typed);
    }
    if (type == ImmutableBytesWritable.class && typed instanceof String) {
      return new ImmutableBytesWritable(bytesOf(typed));
    }
    if (type != Result.class && type != Put.class || !(typed instanceof Map)) {
      return null;
    }
    List<Cell> cells = new ArrayList<>();
    Put put = new Put(row);
    for (Map.Entry<?, ?> column : new TreeMap<>((Map<?, ?>) typed).entrySet()) {
      String[] name = (column.getKey() + ":").split(":", -1);
      Cell cell =
          new KeyValue(
              row, Bytes.toBytes(name[0]), Bytes.toBytes(name[1]), bytesOf(column.getValue()));
      cells.add(cell);
      put.add(cell);
    }
    return type == Put.class ? put : Result.create(cells);
  }

  /** As HBase's shell writes them: text, with {@code \xNN} for other bytes. */
  private static byte[] bytesOf(Object typed) {
    String text = typed == null ? "" : typed.toString();
    return text.contains("\\x") ? Bytes.toBytesBinary(text) : Bytes.toBytes(text);
  }

  @Override
  void addSerializations(Configuration conf) {
    String start = "org.apache.hadoop.hbase.mapreduce.";
    if (ClassLoader.getSystemResource(start.replace('.', '/') + "MutationSerialization.class")
        != null) {
      conf.set(
          "io.serializations",
          conf.get("io.serializations")
              + ","
              + start
              + "MutationSerialization,"
              + start
              + "ResultSerialization");
    }
  }
}
