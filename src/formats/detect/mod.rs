//! Recognises formats by the shape of their content.

pub mod envelopes;
pub mod lists;
pub mod mixed;
pub mod unknown;
