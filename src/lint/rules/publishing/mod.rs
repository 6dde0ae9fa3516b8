//! Rules on what readers of a published recording are told.

pub mod hidden_text;
pub mod placeholder_metadata;
pub mod undeclared_redaction;
