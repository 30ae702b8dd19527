use mrspec::{Context, Job, Registry, Result, Sum};

fn words(line: &str, out: &mut Context<String, u64>) -> Result<()> {
    for word in line.split_whitespace() {
        out.emit(word, &1);
    }
    Ok(())
}

pub fn registry() -> Registry {
    Registry::new().with("count_words", Job::map(words).combine(Sum).reduce(Sum))
}
