//! What a job is given besides its input: settings, generic options, side files and limits.

mod archive;
mod conf_file;
mod generic_options;
mod hadoop_location;
mod limits;
mod paths;
pub(crate) mod settings;
mod side_files;
#[cfg(test)]
mod tests;

pub(crate) use conf_file::read_conf;
pub(crate) use generic_options::{GenericOptions, parse_definition};
pub(crate) use hadoop_location::{HadoopLocation, find_program};
pub(crate) use limits::{Limit, LimitExceeded, Limits};
pub(crate) use paths::{ShippedPath, local_path};
pub(crate) use settings::Settings;
pub(crate) use side_files::{LocalSideFiles, Shipping, SideFile, SideInput, make_read_only};
