package mrspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.mapred.AvroWrapper;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.conf.Configuration;

/** Avro's records as mappings, with unions written plainly. */
final class AvroValues extends Optionals.Avro {
  /** For each role, the settings in which Avro's two APIs keep its schema. */
  private static final String[][] SCHEMA_SETTINGS = {
    {"input.key", "avro.schema.input.key", "avro.input.schema"},
    {"input.value", "avro.schema.input.value"},
    {"shuffle.key", "avro.serialization.key.writer.schema"},
    {"shuffle.value", "avro.serialization.value.writer.schema"}
  };

  @Override
  boolean owns(Object object) {
    return object instanceof AvroWrapper
        || object instanceof IndexedRecord
        || object instanceof GenericEnumSymbol
        || object instanceof GenericFixed;
  }

  @Override
  Object plain(Object object) {
    if (object instanceof AvroWrapper) {
      Object datum = ((AvroWrapper<?>) object).datum();
      return owns(datum) ? plain(datum) : datum;
    }
    if (!(object instanceof IndexedRecord)) {
      return object instanceof GenericFixed ? ((GenericFixed) object).bytes() : object.toString();
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Schema.Field field : ((IndexedRecord) object).getSchema().getFields()) {
      fields.put(field.name(), ((IndexedRecord) object).get(field.pos()));
    }
    return fields;
  }

  @Override
  Object make(Object typed, Type type, String role, Configuration conf)
      throws IOException, ReflectiveOperationException {
    Type[] wrapped = Reflection.typeArguments(type, AvroWrapper.class);
    if (wrapped == null) {
      return null;
    }
    SpecificData model = new SpecificData(conf.getClassLoader());
    Schema schema = schemaFor(role, wrapped[0], model, conf);
    // Through bytes, so that the job gets the classes that a real reader would give it.
    Out bytes = new Out();
    Encoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
    Object generic = datum(typed, schema);
    new GenericDatumWriter<Object>(schema).write(generic, encoder);
    Object datum =
        new SpecificDatumReader<Object>(schema, schema, model)
            .read(null, DecoderFactory.get().binaryDecoder(bytes.toArray(), null));
    return Reflection.classOf(type).getConstructor(Object.class).newInstance(datum);
  }

  private static Schema schemaFor(
      String role, Type datumType, SpecificData model, Configuration conf) {
    for (String[] settings : SCHEMA_SETTINGS) {
      for (int index = 1; settings[0].equals(role) && index < settings.length; index++) {
        if (conf.get(settings[index]) != null) {
          return new Schema.Parser().parse(conf.get(settings[index]));
        }
      }
    }
    try {
      return model.getSchema(datumType);
    } catch (RuntimeException unknown) {
      throw Interruption.refuse(
          "the Avro schema of the job's " + role.replace('.', ' ') + " is not known",
          "Set it in the driver with AvroJob, or in `config`, as `avro.schema.input.key`.");
    }
  }

  private static Object datum(Object typed, Schema schema) {
    try {
      return fitted(typed, schema);
    } catch (IllegalArgumentException unfit) {
      throw TypedValues.mistyped(typed, "Avro type: " + unfit.getMessage());
    }
  }

  /** Throws IllegalArgumentException if the value does not fit the schema. */
  private static Object fitted(Object typed, Schema schema) {
    if (schema.getType() == Schema.Type.UNION) {
      // Text fits anything, so it is tried last.
      List<Schema> choices = new ArrayList<>(schema.getTypes());
      choices.sort(
          Comparator.comparing(
              choice ->
                  choice.getType() == Schema.Type.STRING || choice.getType() == Schema.Type.BYTES));
      for (Schema choice : choices) {
        try {
          return fitted(typed, choice);
        } catch (IllegalArgumentException unfit) {
          if (choice == choices.get(choices.size() - 1)) {
            throw unfit;
          }
        }
      }
    } else if (typed == null && schema.getType() == Schema.Type.NULL) {
      return null;
    } else if (typed instanceof String) {
      return scalar((String) typed, schema);
    } else if (typed instanceof List && schema.getType() == Schema.Type.ARRAY) {
      List<Object> items = new ArrayList<>();
      ((List<?>) typed).forEach(item -> items.add(fitted(item, schema.getElementType())));
      return items;
    } else if (typed instanceof Map && schema.getType() == Schema.Type.MAP) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) typed)
          .forEach((key, value) -> entries.put(key, fitted(value, schema.getValueType())));
      return entries;
    } else if (typed instanceof Map && schema.getType() == Schema.Type.RECORD) {
      return record((Map<?, ?>) typed, schema);
    }
    throw new IllegalArgumentException("`" + typed + "` is no " + schema.getName());
  }

  private static Object scalar(String text, Schema schema) {
    Schema.Type type = schema.getType();
    if (type == Schema.Type.STRING) {
      return new Utf8(text);
    } else if (type == Schema.Type.INT) {
      return Integer.valueOf(text);
    } else if (type == Schema.Type.LONG) {
      return Long.valueOf(text);
    } else if (type == Schema.Type.FLOAT) {
      return Float.valueOf(text);
    } else if (type == Schema.Type.DOUBLE) {
      return Double.valueOf(text);
    } else if (type == Schema.Type.BOOLEAN && text.matches("(?i)true|false")) {
      return Boolean.valueOf(text);
    } else if (type == Schema.Type.BYTES) {
      return ByteBuffer.wrap(text.getBytes(UTF_8));
    } else if (type == Schema.Type.ENUM && schema.hasEnumSymbol(text)) {
      return new GenericData.EnumSymbol(schema, text);
    } else if (type == Schema.Type.FIXED && text.getBytes(UTF_8).length == schema.getFixedSize()) {
      return new GenericData.Fixed(schema, text.getBytes(UTF_8));
    }
    throw new IllegalArgumentException("`" + text + "` is no " + schema.getName());
  }

  private static Object record(Map<?, ?> typed, Schema schema) {
    for (Object name : typed.keySet()) {
      if (schema.getField(String.valueOf(name)) == null) {
        throw new IllegalArgumentException(schema.getName() + " has no field `" + name + "`");
      }
    }
    GenericData.Record record = new GenericData.Record(schema);
    for (Schema.Field field : schema.getFields()) {
      record.put(
          field.pos(),
          typed.containsKey(field.name())
              ? fitted(typed.get(field.name()), field.schema())
              : defaultOf(field));
    }
    return record;
  }

  private static Object defaultOf(Schema.Field field) {
    try {
      return GenericData.get().getDefaultValue(field);
    } catch (RuntimeException hasNone) {
      if (GenericData.get().validate(field.schema(), null)) {
        return null;
      }
      throw new IllegalArgumentException("the field `" + field.name() + "` is missing", hasNone);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  Object moveInto(Object reused, Object made) {
    if (reused instanceof AvroWrapper && made instanceof AvroWrapper) {
      ((AvroWrapper<Object>) reused).datum(((AvroWrapper<Object>) made).datum());
      return reused;
    }
    return made;
  }

  @Override
  void readFile(File file, BinaryFiles.Records records) throws IOException {
    try (DataFileReader<Object> reader = new DataFileReader<>(file, new GenericDatumReader<>())) {
      boolean holdsPairs =
          reader
              .getSchema()
              .getFullName()
              .matches("org\\.apache\\.avro\\.(mapred\\.Pair|mapreduce\\.KeyValuePair)");
      for (Object datum : reader) {
        if (holdsPairs) {
          records.add(((IndexedRecord) datum).get(0), ((IndexedRecord) datum).get(1));
        } else {
          records.add(datum, null);
        }
      }
    }
  }
}
