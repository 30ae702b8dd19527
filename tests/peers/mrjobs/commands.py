from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.step import MRStep


class Commands(MRJob):
    """Mixes shell commands with Python, and reads a setting."""

    def steps(self):
        return [
            MRStep(mapper_cmd="tr a-z A-Z"),
            MRStep(mapper_pre_filter="sed s/THE//g", mapper=self.words, reducer=self.add, jobconf={"word.weight": 3}),
        ]

    def words(self, _, line):
        for word in line.split():
            yield word, int(jobconf_from_env("word.weight"))

    def add(self, word, weights):
        yield word, sum(weights)


if __name__ == "__main__":
    Commands.run()
