//! Rules on how results match their calls.

pub mod dangling_call;
pub mod duplicate_call_id;
pub mod duplicate_result;
pub mod late_result;
pub mod missing_call_id;
pub mod orphan_result;
pub mod out_of_order_result;
pub mod result_before_call;
pub mod reused_call_id;
pub mod tool_name_mismatch;
