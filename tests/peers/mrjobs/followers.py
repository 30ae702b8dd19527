from itertools import pairwise

from mrjob.job import MRJob
from mrjob.step import MRStep


class Followers(MRJob):
    """Lists the words that follow each word, in the order in which the reducer gets them."""

    SORT_VALUES = True

    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--combine", action="store_true")

    def steps(self):
        combiner = {"combiner": self.distinct} if self.options.combine else {}
        return [MRStep(mapper=self.pairs, reducer=self.listed, **combiner)]

    def pairs(self, _, line):
        yield from pairwise(line.split())

    def distinct(self, word, followers):
        for follower in dict.fromkeys(followers):
            yield word, follower

    def listed(self, word, followers):
        yield word, list(dict.fromkeys(followers))


if __name__ == "__main__":
    Followers.run()
