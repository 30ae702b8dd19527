package fixtures;

import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapred.AvroValue;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.avro.mapreduce.AvroKeyInputFormat;
import org.apache.avro.mapreduce.AvroKeyOutputFormat;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Each station's hottest reading, from Avro records to Avro records. */
public final class Hottest {
  private static final String SCHEMA =
      "{'type': 'record', 'name': 'Reading', 'fields': [{'name': 'station', 'type': 'string'},"
          + " {'name': 'degrees', 'type': 'int'}, {'name': 'note', 'type': ['null', 'string'],"
          + " 'default': null}, {'name': 'tags', 'type': {'type': 'array', 'items': 'string'},"
          + " 'default': []}]}";

  private Hottest() {}

  public static class ByStation
      extends Mapper<
          AvroKey<GenericRecord>, NullWritable, AvroKey<CharSequence>, AvroValue<GenericRecord>> {
    @Override
    protected void map(AvroKey<GenericRecord> reading, NullWritable nothing, Context context)
        throws IOException, InterruptedException {
      context.write(
          new AvroKey<>((CharSequence) reading.datum().get("station")),
          new AvroValue<>(reading.datum()));
    }
  }

  public static class Largest
      extends Reducer<
          AvroKey<CharSequence>, AvroValue<GenericRecord>, AvroKey<GenericRecord>, NullWritable> {
    @Override
    protected void reduce(
        AvroKey<CharSequence> station, Iterable<AvroValue<GenericRecord>> readings, Context context)
        throws IOException, InterruptedException {
      GenericRecord hottest = null;
      for (AvroValue<GenericRecord> reading : readings) {
        if (hottest == null
            || (int) reading.datum().get("degrees") > (int) hottest.get("degrees")) {
          hottest = GenericData.get().deepCopy(reading.datum().getSchema(), reading.datum());
        }
      }
      context.write(new AvroKey<>(hottest), NullWritable.get());
    }
  }

  public static void main(String[] arguments) throws Exception {
    Schema schema = new Schema.Parser().parse(SCHEMA.replace('\'', '"'));
    Job job = Job.getInstance();
    job.setMapperClass(ByStation.class);
    job.setReducerClass(Largest.class);
    job.setInputFormatClass(AvroKeyInputFormat.class);
    job.setOutputFormatClass(AvroKeyOutputFormat.class);
    AvroJob.setInputKeySchema(job, schema);
    AvroJob.setMapOutputKeySchema(job, Schema.create(Schema.Type.STRING));
    AvroJob.setMapOutputValueSchema(job, schema);
    AvroJob.setOutputKeySchema(job, schema);
    FileInputFormat.addInputPath(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}
