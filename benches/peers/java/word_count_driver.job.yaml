java: WordCount.java
driver: WordCount {input} {output}
