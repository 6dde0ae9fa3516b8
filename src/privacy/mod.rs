//! Finds private text, and keeps secrets out of everything that we print.
