//! A course: its lessons in order, their pages and their index.
