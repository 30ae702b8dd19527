from mrjob.job import MRJob


class Count(MRJob):
    def combiner(self, key, counts):
        yield key, sum(counts)

    def reducer(self, key, counts):
        yield key, sum(counts)


class WordCount(Count):
    """Counts words."""

    def mapper(self, _, line):
        for word in line.split():
            if word == "poison":
                raise ValueError("cannot count " + word)
            yield word, 1


if __name__ == "__main__":
    WordCount.run()
