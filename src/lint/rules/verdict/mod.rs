//! Rules on what the final answer claims.

pub mod unreported_failure;
pub mod unsupported_claim;
