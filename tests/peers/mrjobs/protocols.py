from dataclasses import dataclass

from mrjob import protocol
from mrjob.job import MRJob


@dataclass
class Length:
    letters: int


class Protocols(MRJob):
    """Adds up the lengths of words by their first letter. Objects travel pickled."""

    INTERNAL_PROTOCOL = protocol.PickleProtocol

    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--writes")

    def output_protocol(self):
        return getattr(protocol, self.options.writes)()

    def mapper(self, _, line):
        for word in line.split():
            yield word[0], Length(len(word))

    def reducer(self, letter, lengths):
        total = sum(length.letters for length in lengths)
        is_text = self.options.writes.startswith(("Raw", "Text"))
        yield letter, f"{letter} {total}" if is_text else [letter, total, 2**70, 0.5, {"1": True}]


if __name__ == "__main__":
    Protocols.run()
