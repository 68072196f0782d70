//! Builder calls.
