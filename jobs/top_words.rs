//! Shows two steps, a side file, a descending key, and a reducer count that the job needs.

use mrspec::{Context, Descending, Job, Mapper, Opt, Reducer, Result, Sum, Values};
use std::collections::HashSet;

const TOP: Opt<usize> = Opt::with_default("top.n", "10", "How many words to keep.");

/// Sorts the commonest first, and ties by word.
type Rank = (Descending<u64>, String);

pub fn job() -> impl Into<Job> {
    Job::map(Words::default())
        .combine(Sum)
        .reduce(Sum)
        .then(rank)
        .reduce(First::default())
        // Only a reducer that sees every word can know which come first.
        .reducers(1)
        .option(&TOP)
        .describe("Finds the commonest words, less those in the side file stop_words.txt, if there is one.")
}

#[derive(Clone, Default)]
struct Words {
    stop_words: HashSet<String>,
}

impl Mapper<String, u64> for Words {
    fn setup(&mut self, out: &mut Context<String, u64>) -> Result<()> {
        let text = out.side_text("stop_words.txt")?.unwrap_or_default();
        self.stop_words = text.split_ascii_whitespace().map(String::from).collect();
        Ok(())
    }

    fn map(&mut self, line: &str, out: &mut Context<String, u64>) -> Result<()> {
        for word in line.split_ascii_whitespace().filter(|word| !self.stop_words.contains(*word)) {
            out.emit(word, &1);
        }
        Ok(())
    }
}

fn rank(word: String, count: u64, out: &mut Context<Rank, ()>) -> Result<()> {
    out.emit(&(Descending(count), word), &());
    Ok(())
}

#[derive(Clone, Default)]
struct First {
    room: usize,
}

impl Reducer<Rank, (), String, u64> for First {
    fn setup(&mut self, out: &mut Context<String, u64>) -> Result<()> {
        self.room = out.option(&TOP)?;
        Ok(())
    }

    fn reduce(
        &mut self,
        (Descending(count), word): &Rank,
        _: Values<()>,
        out: &mut Context<String, u64>,
    ) -> Result<()> {
        if self.room > 0 {
            self.room -= 1;
            out.emit(word, count);
        }
        Ok(())
    }
}
