//! Permalinks.
