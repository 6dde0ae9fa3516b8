//! One file a rule: its check, its messages and its page in the manual.

mod lessons;
mod pairing;
mod privacy;
mod publishing;
mod reading;
mod requests;
mod tools;
mod verdict;

use self::lessons::{expectation, lesson};
use self::pairing::{
    dangling_call, duplicate_call_id, duplicate_result, late_result, missing_call_id,
    orphan_result, out_of_order_result, result_before_call, reused_call_id, tool_name_mismatch,
};
use self::privacy::{email, home_path, http_headers, secret};
use self::publishing::{hidden_text, placeholder_metadata, undeclared_redaction};
use self::reading::{
    course_reader, layout, mixed_dialect, nonstandard_json, schema, syntax, unknown_format,
    unknown_record,
};
use self::requests::{history_rewritten, reply_changed, sequence};
use self::tools::{arguments_schema, invalid_arguments, unknown_tool};
use self::verdict::unsupported_claim;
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
