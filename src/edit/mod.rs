//! Changes to a file that leave every other byte as it was: fixes and redaction.
