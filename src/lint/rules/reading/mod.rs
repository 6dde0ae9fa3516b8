//! Rules on the file itself: its JSON, format and layout.

pub mod ambiguous_response;
pub mod course_reader;
pub mod empty_tool_calls;
pub mod layout;
pub mod mixed_dialect;
pub mod nonstandard_json;
pub mod schema;
pub mod syntax;
pub mod unknown_format;
pub mod unknown_record;
