mod fuzz;
mod recorded;
