<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.cudev4j</groupId>
    <artifactId>cudev4j-presets</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cudev4j</artifactId>
  <description>The Java API, and a jar with the native library for each platform</description>

  <properties>
    <native.sources>../../src</native.sources>
    <native.package>io.github.cudev4j</native.package>
    <native.folder>io/github/cudev4j</native.folder>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.bytedeco</groupId>
        <artifactId>javacpp</artifactId>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <!-- The grid templates travel with the library that they must match. -->
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>copy-headers</id>
            <phase>process-classes</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${native.directory}/io/github/cudev4j/${platform}/include</outputDirectory>
              <resources>
                <resource>
                  <directory>../../src</directory>
                  <includes>
                    <include>*.hpp</include>
                    <include>rules/*</include>
                    <include>*/grid/*</include>
                    <include>cuda/runtime.cuh</include>
                  </includes>
                </resource>
                <resource>
                  <directory>../../src/include</directory>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
