//! Tests that drive the `turnlint` binary as a user does. One binary, as linking is slow.

mod support;

mod check;
mod convert;
mod properties;
mod reading;
mod rules;
mod validate;
mod views;
