//! Rules on calls and their tools' definitions.

pub mod arguments_schema;
pub mod invalid_arguments;
pub mod lookup;
pub mod unknown_tool;
