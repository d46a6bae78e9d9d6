//! The forms that numbers and signals have in a workspace's file, for the views to save their options with.

pub mod number;
pub mod signal;

/// A value that has its default is left out, which keeps the file short.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
