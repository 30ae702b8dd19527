<?xml version="1.0" encoding="UTF-8"?>
<!-- The formatter, and the libraries that no other pom here names. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrspec</groupId>
  <artifactId>lint-java</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- The last that runs on JDK 17. -->
    <dependency>
      <groupId>com.google.googlejavaformat</groupId>
      <artifactId>google-java-format</artifactId>
      <version>1.28.0</version>
      <classifier>all-deps</classifier>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro-mapred</artifactId>
      <version>1.11.4</version>
    </dependency>
    <!-- The classes of HBase and ZooKeeper carry its annotations. -->
    <dependency>
      <groupId>com.github.spotbugs</groupId>
      <artifactId>spotbugs-annotations</artifactId>
      <version>4.8.6</version>
    </dependency>
  </dependencies>
</project>
