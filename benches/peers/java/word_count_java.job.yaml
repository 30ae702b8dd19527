java: WordCount.java
mapper: WordCount.Words
combiner: IntSumReducer
reducer: IntSumReducer
