import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mrunit.mapreduce.MapReduceDriver;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** The cases in the file that CASES names, on MRUnit. */
@RunWith(Parameterized.class)
public final class WordCountTest {
  @Parameterized.Parameter public String row;

  @Parameterized.Parameters
  public static List<String> rows() throws IOException {
    return Files.readAllLines(Path.of(System.getenv("CASES")));
  }

  @Test
  public void countsWords() throws IOException {
    MapReduceDriver<LongWritable, Text, Text, IntWritable, Text, IntWritable> driver =
        MapReduceDriver.newMapReduceDriver(
            new WordCount.Words(), new IntSumReducer<Text>(), new IntSumReducer<Text>());
    String[] fields = row.split("\t");
    for (int line = 0; line < fields.length - 1; line++) {
      driver.addInput(new LongWritable(line), new Text(fields[line]));
    }
    for (String pair : fields[fields.length - 1].split(" ")) {
      String[] parts = pair.split("=");
      driver.addOutput(new Text(parts[0]), new IntWritable(Integer.parseInt(parts[1])));
    }
    driver.runTest();
  }
}
