//! Shows a required option, and a header that is known by its content, since a mapper may start anywhere.

use mrspec::{Context, Job, Mapper, Opt, Result, Sum, anyhow, bail};
use serde::Deserialize;

const WORK_TYPE: Opt<Delay> = Opt::required("workType", "Which kind of delay to count.");

/// Each with its column, from 1.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Delay {
    Departure = 16,
    Arrival = 15,
}

pub fn job() -> impl Into<Job> {
    Job::map(Delays::default())
        .combine(Sum)
        .reduce(Sum)
        .option(&WORK_TYPE)
        .describe("Counts delayed flights by year and month, from airline on-time CSV.")
}

#[derive(Clone, Default)]
struct Delays {
    column: usize,
}

impl Mapper<String, u64> for Delays {
    fn setup(&mut self, out: &mut Context<String, u64>) -> Result<()> {
        self.column = out.option(&WORK_TYPE)? as usize;
        Ok(())
    }

    fn map(&mut self, line: &str, out: &mut Context<String, u64>) -> Result<()> {
        let mut in_quotes = false;
        let is_separator = move |letter| {
            in_quotes ^= letter == '"';
            letter == ',' && !in_quotes
        };
        let mut fields = line.split(is_separator).map(|field| field.trim().trim_matches('"'));
        let is_empty_row = fields.clone().all(str::is_empty);
        let (year, month, delay) =
            (fields.next().unwrap_or_default(), fields.next().unwrap_or_default(), fields.nth(self.column - 3));
        let minutes = match delay {
            _ if is_empty_row || year.eq_ignore_ascii_case("Year") => return Ok(()),
            None => bail!("a flight needs at least {} fields with commas between them", self.column),
            Some(delay) if delay.is_empty() || delay.eq_ignore_ascii_case("NA") => return Ok(()),
            Some(delay) => {
                delay.parse::<f64>().map_err(|_| anyhow!("the delay `{delay}` is neither a number nor NA"))?
            }
        };
        let (Ok(year), Ok(month)) = (year.parse::<u16>(), month.parse::<u8>()) else {
            bail!("`{year},{month}` is not a year and a month");
        };
        if minutes > 0.0 {
            out.emit(&format!("{year},{month}"), &1);
        }
        Ok(())
    }
}
