//! Data layouts.
