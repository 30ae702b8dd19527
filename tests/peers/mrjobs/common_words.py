from pathlib import Path

from mrjob.job import MRJob
from mrjob.step import MRStep


class CommonWords(MRJob):
    """Groups the words that occur often enough by their count."""

    FILES = ("stop_words.txt",)

    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--least", type=int, default=1)
        self.add_passthru_arg("--prefix", default="")
        self.add_file_arg("--more-stop-words")

    def steps(self):
        return [
            MRStep(mapper_init=self.read_stop_words, mapper=self.words, combiner=self.add, reducer=self.add),
            MRStep(mapper=self.by_count),
            MRStep(reducer=self.gather),
        ]

    def read_stop_words(self):
        names = filter(None, ["stop_words.txt", self.options.more_stop_words])
        self.stop_words = {word for name in names for word in Path(name).read_text().split()}

    def words(self, _, line):
        for word in line.split():
            if word in self.stop_words:
                self.increment_counter("words", "stopped")
            else:
                yield word, 1

    def add(self, word, counts):
        yield word, sum(counts)

    def by_count(self, word, count):
        if count >= self.options.least:
            yield count, self.options.prefix + word

    def gather(self, count, words):
        self.increment_counter("counts", "distinct")
        yield count, {"words": sorted(words), "share": count / 8, "odd": count % 2 == 1, "note": None}


if __name__ == "__main__":
    CommonWords.run()
