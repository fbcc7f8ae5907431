pub mod builtin;
pub mod cancel;
pub mod error;
pub mod files;
pub mod reduce;
pub mod text;
pub mod units;
