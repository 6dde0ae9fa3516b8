//! Why a conversion cannot be done, and the remedy.

use crate::text::{count, quote};

#[derive(Debug, thiserror::Error)]
pub enum ConvertError {
    #[error("`{0}` can only be read")]
    ReadOnly(&'static str),
    #[error("it has no messages")]
    Empty,
    /// The first field is the kind of message that the target needs.
    #[error("it has no {0}, and `{1}` needs one")]
    Lacks(&'static str, &'static str),
    #[error("it records messages and not requests; leave out --request")]
    NoRequests,
    #[error("there is no request {number}; it has {}", count(*total, "request"))]
    NoSuchRequest { number: usize, total: usize },
    #[error("it holds {0} conversations, and a course recording one: add --conversation N")]
    SeveralConversations(usize),
    #[error("a course recording needs its date: add --meta recorded_on=YYYY-MM-DD")]
    NoDate,
    #[error("--meta {} is not a header field; write `{nearest}`", quote(key))]
    UnknownMeta { key: String, nearest: String },
    #[error("--meta cannot set `{0}`, which is the same in every course recording")]
    FixedMeta(String),
    #[error("--meta max_tokens must be a whole number, not {}", quote(.0))]
    InvalidMaxTokens(String),
    /// Holds the schema violation.
    #[error("in the header, {0}; set it with --meta")]
    InvalidHeader(String),
}
