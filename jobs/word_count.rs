//! The smallest whole job: a mapper, and a stock reducer that is its own combiner.

use mrspec::{Context, Job, Result, Sum};

pub fn job() -> impl Into<Job> {
    Job::map(words).combine(Sum).reduce(Sum).describe("Counts words, cut at ASCII whitespace.")
}

fn words(line: &str, out: &mut Context<String, u64>) -> Result<()> {
    for word in line.split_ascii_whitespace() {
        out.emit(word, &1);
    }
    Ok(())
}
