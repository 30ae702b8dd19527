//! Example jobs. They use only the public API, so any of them can be copied into a crate of your own.

mod delay_count;
mod delta_log_replay;
mod dns_random_label;
mod join_orders;
mod max_temperature;
mod mock_table;
mod top_words;
mod word_count;

use mrspec::Registry;

pub fn registry() -> Registry {
    Registry::new()
        .with("delay_count", delay_count::job())
        .with("delta_log_replay", delta_log_replay::job())
        .with("dns_random_label", dns_random_label::job())
        .with("join_orders", join_orders::job())
        .with("max_temperature", max_temperature::job())
        .with("mock_table", mock_table::job())
        .with("top_words", top_words::job())
        .with("word_count", word_count::job())
}
