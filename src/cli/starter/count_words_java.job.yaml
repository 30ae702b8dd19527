# yaml-language-server: $schema=../mrspec.schema.json
description: Counts how often each word occurs.
java: ../pom.xml
driver: com.example.CountWords {input} {output}
