//! A conversation prepared for people to look at, whatever the medium.
