<?xml version="1.0" encoding="UTF-8"?>
<!-- The suite and all that it needs, as one runnable jar. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>runnable</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <containerDescriptorHandlers>
    <containerDescriptorHandler>
      <handlerName>metaInf-services</handlerName>
    </containerDescriptorHandler>
  </containerDescriptorHandlers>
  <fileSets>
    <fileSet>
      <directory>${project.build.testOutputDirectory}</directory>
      <outputDirectory/>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <scope>test</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>**/module-info.class</exclude>
          <exclude>org/bytedeco/**/include/**</exclude>
          <exclude>org/bytedeco/**/python/**</exclude>
          <exclude>org/bytedeco/**/share/**</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
