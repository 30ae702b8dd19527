//! Shows a struct as a value, and a mean that is safe to combine because it carries its count.

use mrspec::{Context, Job, Result, Values, bail};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const DOMAIN_FIELD: usize = 9;

#[derive(Serialize, Deserialize)]
struct Length {
    average: f64,
    count: u64,
}

pub fn job() -> impl Into<Job> {
    Job::map(longest_label).combine(weighted_mean).reduce(weighted_mean).describe(
        "For each position in a DNS log's domains, how often the longest label is there, and its mean length.",
    )
}

fn longest_label(line: &str, out: &mut Context<u32, Length>) -> Result<()> {
    if line.starts_with('#') {
        return Ok(());
    }
    let Some(domain) = line.split('\t').nth(DOMAIN_FIELD - 1) else {
        bail!("a log line needs at least {DOMAIN_FIELD} fields, and this one has {}", line.split('\t').count());
    };
    let lengths = domain.split('.').map(|label| label.chars().count()).zip(0..);
    if let Some((length, position)) = lengths.max_by_key(|&(length, position)| (length, Reverse(position))) {
        out.emit(&position, &Length { average: length as f64, count: 1 });
    }
    Ok(())
}

fn weighted_mean(position: &u32, parts: Values<Length>, out: &mut Context<u32, Length>) -> Result<()> {
    let (total, count) =
        parts.fold((0.0, 0), |(total, count), part| (total + part.average * part.count as f64, count + part.count));
    out.emit(position, &Length { average: total / count as f64, count });
    Ok(())
}
