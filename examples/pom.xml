<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.decree</groupId>
    <artifactId>decree-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>decree-examples</artifactId>
  <description>Small programs and plug-ins that use exported API only</description>

  <properties>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-node</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-detector</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-transport-tcp</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.decree</groupId>
      <artifactId>decree-transport-inmem</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
