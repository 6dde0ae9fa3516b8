//! The rules, in a folder for each category. One file holds a rule's check, its messages and its
//! documentation.

mod lessons;
mod pairing;
mod privacy;
mod publishing;
mod reading;
mod requests;
mod tools;
mod verdict;

use super::Rule;

macro_rules! rules {
    ($($category:ident in $folder:ident { $($id:ident in $file:ident,)+ })+) => {
        /// Identifies a rule. The order is that of the manual, and that in which fixes are applied.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum RuleId {
            $($($id,)+)+
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Category {
            $($category,)+
        }

        impl RuleId {
            pub const ALL: &[Self] = &[$($(Self::$id,)+)+];

            pub fn rule(self) -> &'static Rule {
                match self {
                    $($(Self::$id => &$folder::$file::RULE,)+)+
                }
            }

            pub fn category(self) -> Category {
                match self {
                    $($(Self::$id)|+ => Category::$category,)+
                }
            }
        }

        impl Category {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$category => stringify!($folder),)+
                }
            }
        }
    };
}

rules! {
    Reading in reading {
        Syntax in syntax,
        UnknownFormat in unknown_format,
        UnknownRecord in unknown_record,
        AmbiguousResponse in ambiguous_response,
        Schema in schema,
        NonstandardJson in nonstandard_json,
        Layout in layout,
        CourseReader in course_reader,
        MixedDialect in mixed_dialect,
        EmptyToolCalls in empty_tool_calls,
    }
    Pairing in pairing {
        DanglingCall in dangling_call,
        OrphanResult in orphan_result,
        ResultBeforeCall in result_before_call,
        LateResult in late_result,
        OutOfOrderResult in out_of_order_result,
        DuplicateResult in duplicate_result,
        DuplicateCallId in duplicate_call_id,
        ReusedCallId in reused_call_id,
        MissingCallId in missing_call_id,
        ToolNameMismatch in tool_name_mismatch,
    }
    Tools in tools {
        UnknownTool in unknown_tool,
        InvalidArguments in invalid_arguments,
        ArgumentsSchema in arguments_schema,
    }
    Requests in requests {
        Sequence in sequence,
        IncompleteReply in incomplete_reply,
        ReplyChanged in reply_changed,
        HistoryRewritten in history_rewritten,
    }
    Verdict in verdict {
        UnsupportedClaim in unsupported_claim,
        UnreportedFailure in unreported_failure,
    }
    Privacy in privacy {
        Secret in secret,
        Email in email,
        HomePath in home_path,
        HttpHeaders in http_headers,
    }
    Publishing in publishing {
        PlaceholderMetadata in placeholder_metadata,
        UndeclaredRedaction in undeclared_redaction,
        HiddenText in hidden_text,
    }
    Lessons in lessons {
        Lesson in lesson,
        Expectation in expectation,
        StaleLesson in stale_lesson,
    }
}
