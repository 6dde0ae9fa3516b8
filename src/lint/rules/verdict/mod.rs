//! Rules on what the final answer claims.

pub mod unsupported_claim;
