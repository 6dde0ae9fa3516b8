//! Tests that drive the `turnlint` binary as a user does. One binary, as linking is slow.

mod support;

mod check;
