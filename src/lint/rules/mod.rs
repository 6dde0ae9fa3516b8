//! One file a rule: its check, its messages and its page in the manual.

mod arguments_schema;
mod course_reader;
mod dangling_call;
mod duplicate_call_id;
mod duplicate_result;
mod email;
mod expectation;
mod hidden_text;
mod history_rewritten;
mod home_path;
mod http_headers;
mod invalid_arguments;
mod late_result;
mod layout;
mod lesson;
mod missing_call_id;
mod mixed_dialect;
mod nonstandard_json;
mod orphan_result;
mod out_of_order_result;
mod placeholder_metadata;
mod reply_changed;
mod result_before_call;
mod reused_call_id;
mod schema;
mod secret;
mod sequence;
mod syntax;
mod tool_name_mismatch;
mod undeclared_redaction;
mod unknown_format;
mod unknown_record;
mod unknown_tool;
mod unsupported_claim;

use super::Rule;

/// In the order of the manual.
pub static RULES: &[&Rule] = &[
    &syntax::RULE,
    &unknown_format::RULE,
    &unknown_record::RULE,
    &schema::RULE,
    &nonstandard_json::RULE,
    &layout::RULE,
    &course_reader::RULE,
    &mixed_dialect::RULE,
    &dangling_call::RULE,
    &orphan_result::RULE,
    &result_before_call::RULE,
    &late_result::RULE,
    &out_of_order_result::RULE,
    &duplicate_result::RULE,
    &duplicate_call_id::RULE,
    &reused_call_id::RULE,
    &missing_call_id::RULE,
    &tool_name_mismatch::RULE,
    &unknown_tool::RULE,
    &invalid_arguments::RULE,
    &arguments_schema::RULE,
    &sequence::RULE,
    &reply_changed::RULE,
    &history_rewritten::RULE,
    &unsupported_claim::RULE,
    &secret::RULE,
    &email::RULE,
    &home_path::RULE,
    &http_headers::RULE,
    &placeholder_metadata::RULE,
    &undeclared_redaction::RULE,
    &hidden_text::RULE,
    &lesson::RULE,
    &expectation::RULE,
];
