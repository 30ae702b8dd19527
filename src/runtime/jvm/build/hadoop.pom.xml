<?xml version="1.0" encoding="UTF-8"?>
<!-- The Hadoop that a Java job gets when it brings none, and none is installed. It runs on JDK 8 to 25. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrspec</groupId>
  <artifactId>default-hadoop</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>3.4.3</version>
    </dependency>
    <!-- Without it, what a job logs would be lost. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-reload4j</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
