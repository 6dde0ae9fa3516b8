//! Tests that drive the `turnlint` binary as a user does. One binary, as linking is slow.

mod support;

mod baseline;
mod check;
mod ci;
mod config;
mod convert;
mod courses;
mod data_sets;
mod faults;
mod fix;
mod fix_formats;
mod fixtures;
mod folders;
mod formats;
mod gate_properties;
mod generated;
mod habits;
mod history;
mod layers;
mod library;
mod limits;
mod logs;
mod manual;
mod privacy;
mod properties;
mod reading;
mod redact;
mod subagents;
mod validate;
mod verdict;
mod views;
mod walk;
mod wire;
mod writing;
