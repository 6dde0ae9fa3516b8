//! Lesson sources: front matter, prose, and blocks that show a recording.
